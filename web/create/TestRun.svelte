<script lang="ts">
  import type { Checked } from '../lib/types.ts';
  import Report from '../problem/Report.svelte';
  import Empty from '../ui/Empty.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import Panel from '../ui/Panel.svelte';

  const { busy, error, checked }: { busy: boolean; error: string | undefined; checked: Checked | undefined } = $props();
  const showItself = (element: HTMLElement): void => element.scrollIntoView({ block: 'nearest' });
</script>

<Panel title="Result" note={checked?.name}>
  <div class="stack tight" aria-live="polite">
    {#if busy}
      <div {@attach showItself}><Loading label="Scoring the seed" /></div>
    {:else if error}
      <Notice tone="bad">{error}</Notice>
    {:else if checked}
      {#each checked.notes as note, index (index)}<Notice>{note}</Notice>{/each}
      {#if checked.check}
        <Report report={checked.check} />
      {:else}
        <Notice tone="good">The files can be read. Nothing was scored, since the evaluator is outside Ramify.</Notice>
      {/if}
    {:else}
      <Empty title="Not run yet">
        A test run scores the seed and tries the evaluator on programs that ought to fail. It stores nothing and calls
        no model.
      </Empty>
    {/if}
  </div>
</Panel>
