<script lang="ts">
  import { untrack } from 'svelte';
  import { costOf, hasHardLimit, MEASURES, raised, usesOf } from '../../lib/budget.ts';
  import type { Budget, ResumeSearch, Search } from '../../lib/types.ts';
  import BudgetFields from '../../start/BudgetFields.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { steer } from './steer.ts';

  const { search, onclose }: { search: Search; onclose: () => void } = $props();

  let budget = $state.raw(untrack(() => raised(search)));
  const spent = $derived(usesOf({ budget, usage: search.usage }).filter(({ share }) => share >= 1));

  function resume(): Promise<void> {
    const remove = (Object.keys(search.budget) as (keyof Budget)[]).filter((limit) => !(limit in budget));
    return steer(search.id, 'resume', { budget, remove } satisfies ResumeSearch);
  }
</script>

<Dialog
  title="Go on with a new budget"
  verb="Resume"
  ready={hasHardLimit(budget) && spent.length === 0}
  onsubmit={resume}
  {onclose}
>
  <p>
    The limits are totals, and count what is used already: {costOf(search.usage)}. Empty a field to remove its limit.
  </p>
  <BudgetFields bind:budget subject="The search ends" />
  {#each spent as { limit, used } (limit)}
    <Notice tone="warn">
      {MEASURES[limit].label}: the search has used {MEASURES[limit].write(used)}. Give more than that.
    </Notice>
  {/each}
</Dialog>
