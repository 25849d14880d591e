<script lang="ts" module>
  import type { ModelSummary, Probe } from '../lib/types.ts';

  export type Trial = 'running' | Pick<Probe, 'ok' | 'detail'>;
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import { count } from '../lib/format.ts';
  import Notice from '../ui/Notice.svelte';
  import Panel from '../ui/Panel.svelte';

  const { model, trial, children }: { model: ModelSummary; trial?: Trial; children: Snippet } = $props();
  const { prices, contextTokens, lastCall } = $derived(model);
</script>

<Panel title={model.name} note={model.agent ? 'A coding agent' : model.address} tools={children}>
  <div class="stack tight">
    <p class="muted small">
      {#if prices}
        A million tokens cost ${prices.input} in and ${prices.output} out.
      {:else if model.priced}
        Each turn is reported with its cost.
      {:else}
        Its prices are unknown, so it cannot run under a dollar budget. Give them
        {model.saved === 'model' ? 'by adding it again' : 'in ramify.yaml'}.
      {/if}
      {#if contextTokens}Its context holds {count(contextTokens)} tokens.{/if}
      {#if model.agent && !model.default}It works only where it is named.{/if}
    </p>
    <div role="status">
      {#if trial === 'running'}
        <Notice>Trying it with one tiny call…</Notice>
      {:else if trial && (trial.ok ? lastCall?.ok !== false : !lastCall?.ok)}
        <Notice tone={trial.ok ? 'good' : 'bad'}>{trial.detail}</Notice>
      {:else if lastCall}
        <Notice tone={lastCall.ok ? 'good' : 'bad'}>{lastCall.fault ?? 'It answered its latest call.'}</Notice>
      {:else}
        <Notice>It has not been called yet.</Notice>
      {/if}
    </div>
  </div>
</Panel>
