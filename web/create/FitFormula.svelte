<script lang="ts">
  import { post, withQuery } from '../lib/api.ts';
  import { plural } from '../lib/format.ts';
  import { problemPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { Submitted, TableSummary } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import { formOf } from './folder.ts';

  interface Props {
    /** A CSV file, by its path. */
    table: [string, string | Blob];
    oncreated?: () => void;
    onclose: () => void;
  }

  const { table, oncreated, onclose }: Props = $props();
  const form = $derived(formOf(new Map([table])));
  const summary = new Resource<TableSummary>(() => '/tables', { load: (path) => post(path, form) });
  let target = $derived(summary.value?.columns.at(-1));

  async function create(): Promise<void> {
    const { name } = await post<Submitted>(withQuery('/formula-problems', { target }), form);
    oncreated?.();
    route.go(withQuery(problemPath(name), { start: 'search' }));
  }
</script>

<Dialog title="Fit a formula to {table[0]}" verb="Continue" ready={target !== undefined} onsubmit={create} {onclose}>
  {#if summary.value}
    <label class="field">
      Column to predict
      <select bind:value={target}>
        {#each summary.value.columns as column (column)}<option value={column}>{column}</option>{/each}
      </select>
    </label>
    <p class="muted small">
      A search looks for a formula that gives it from the other columns of numbers. Some of the {plural(
        summary.value.rows,
        'row',
      )} are held out, to test it. You see the cost before the search starts.
    </p>
  {:else if summary.error}
    <Notice tone="bad">{summary.error}</Notice>
  {:else}
    <Loading label="Reading the file" />
  {/if}
</Dialog>
