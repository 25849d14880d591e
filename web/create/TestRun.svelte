<script lang="ts">
  import type { Checked } from '../lib/types.ts';
  import Report from '../problem/Report.svelte';
  import Empty from '../ui/Empty.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import Panel from '../ui/Panel.svelte';

  interface Props {
    busy: boolean;
    error: string | undefined;
    checked: Checked | undefined;
    /** The files have changed since. */
    stale: boolean;
    /** The evaluator asks a model. */
    asks: boolean;
  }

  const { busy, error, checked, stale, asks }: Props = $props();
  const showItself = (element: HTMLElement): void => element.scrollIntoView({ block: 'nearest' });
</script>

<Panel title="Result" note={stale ? '' : checked?.name}>
  <div class="stack tight" aria-live="polite">
    {#if busy}
      <div {@attach showItself}><Loading label="Scoring the seed" /></div>
    {:else if stale && (error || checked)}
      <Notice>The files have changed since the last test run. Run it again.</Notice>
      {#if error}<p class="muted small">Before the change: {error}</p>{/if}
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
        {#if asks}
          A test run scores the seed once for each split and stage, and so does saving. Each time you pay for up to
          <code>ask.calls</code> questions to a model. Answers are stored, and paid for only once.
        {:else}
          A test run scores the seed and tries the evaluator on programs that ought to fail. It stores nothing and calls
          no model.
        {/if}
      </Empty>
    {/if}
  </div>
</Panel>
