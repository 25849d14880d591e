<script lang="ts">
  import { hasHardLimit, inWords } from '../lib/budget.ts';
  import type { Budget } from '../lib/types.ts';
  import Notice from '../ui/Notice.svelte';

  interface Field {
    key: keyof Budget;
    label: string;
    /** One of what is typed, in the budget's own unit. */
    unit?: number;
    fractional?: boolean;
  }

  const FIELDS: Field[] = [
    { key: 'candidates', label: 'Candidates' },
    { key: 'seconds', label: 'Minutes', unit: 60, fractional: true },
    { key: 'usd', label: 'Dollars', fractional: true },
    { key: 'tokens', label: 'Tokens' },
    { key: 'calls', label: 'Calls' },
    { key: 'evaluations', label: 'Evaluations' },
    { key: 'targetScore', label: 'Target score', fractional: true },
    { key: 'patience', label: 'Tries without a new best' },
  ];
  const [COMMON, RARE] = [FIELDS.slice(0, 3), FIELDS.slice(3)];

  interface Props {
    budget: Budget;
    /** Leads into the limits, as in "The search ends". */
    subject: string;
  }

  let { budget = $bindable(), subject }: Props = $props();
  // Once the user types, the fields are theirs.
  let beforeTyping = $state.raw<Budget>();
  const initial = $derived(beforeTyping ?? budget);

  function change({ key, unit = 1 }: Field, typed: number): void {
    beforeTyping ??= budget;
    const { [key]: _old, ...others } = budget;
    budget = Number.isNaN(typed) ? others : { ...others, [key]: typed * unit };
  }
</script>

{#snippet fields(list: Field[])}
  <div class="fields">
    {#each list as field (field.key)}
      {const amount = $derived(initial[field.key])}
      <label class="field">
        {field.label}
        <input
          type="number"
          step={field.fractional ? 'any' : 1}
          min={field.key === 'targetScore' ? undefined : field.fractional ? 0 : 1}
          placeholder="no limit"
          value={amount === undefined ? '' : Number((amount / (field.unit ?? 1)).toPrecision(12))}
          oninput={(event) => change(field, event.currentTarget.valueAsNumber)}
        />
      </label>
    {/each}
  </div>
{/snippet}

<fieldset class="stack tight">
  <legend>Budget</legend>
  {@render fields(COMMON)}
  <details open={RARE.some(({ key }) => initial[key] !== undefined)}>
    <summary>More limits</summary>
    {@render fields(RARE)}
  </details>
  {#if hasHardLimit(budget)}
    <Notice tone="good">{subject} at <strong>{inWords(budget)}</strong>.</Notice>
  {:else}
    <Notice tone="warn">Give at least one limit on what it may use.</Notice>
  {/if}
</fieldset>
