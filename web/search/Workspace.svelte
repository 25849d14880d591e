<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import Candidate from '../candidate/Candidate.svelte';
  import { getAll, withQuery } from '../lib/api.ts';
  import { problemPath, searchPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import { comparable, scoreFormat } from '../lib/scores.ts';
  import type { HistoryEntry, Insights, ProblemDetail, Search } from '../lib/types.ts';
  import Lineage from '../lineage/Lineage.svelte';
  import Story from '../lineage/Story.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import Activity from './Activity.svelte';
  import Calls from './Calls.svelte';
  import Candidates from './Candidates.svelte';
  import Formulas from './Formulas.svelte';
  import { LiveGraph } from './graph.svelte.ts';
  import Header from './Header.svelte';
  import InsightPanels from './insights/Insights.svelte';
  import Notices from './Notices.svelte';
  import Outcomes from './Outcomes.svelte';
  import Progress from './Progress.svelte';
  import { select, selected } from './selection.ts';
  import Vitals from './Vitals.svelte';

  const { search }: { search: Search } = $props();
  const graph = new LiveGraph(() => search);
  const problem = new Resource<ProblemDetail>(() =>
    withQuery(problemPath(search.problem), { version: search.version }),
  );
  const insights = new Resource<Insights>(() => searchPath(search.id, '/insights'), {
    watch: () => `${graph.nodes?.length} ${graph.happenings} ${search.usage.calls}`,
    pause: 2000,
  });

  const history = new Resource<HistoryEntry[]>(() => searchPath(search.id, '/history'), {
    load: getAll,
    watch: () => graph.happenings,
  });

  const TABS = ['overview', 'insights', 'candidates', 'calls', 'activity'] as const;
  const tab = $derived(route.choice('tab', TABS));
  const open = $derived(selected());
  const covered = new MediaQuery('width < 1000px');
  const record = $derived(problem.value && comparable(problem.value)[0]);
  const format = $derived(
    scoreFormat([search.best?.score, search.seedScore, record?.score, ...graph.champions.map(({ score }) => score)]),
  );

  function onkeydown(event: KeyboardEvent): void {
    const busy = document.querySelector(
      'dialog[open], :popover-open, :is(input:not([type=checkbox]), select, textarea):focus',
    );
    if (busy || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    if (event.key === 'b' && search.best) select(search.best.id);
    if (open === null) return;
    if (event.key === 'Escape') select(null);
    const step = event.key === ']' ? graph.after(open) : event.key === '[' ? graph.before(open) : undefined;
    if (step) select(step.number);
  }
</script>

<svelte:window {onkeydown} />

<div class={['workspace stack', { beside: open !== null }]} inert={open !== null && covered.current}>
  <Header {search} problem={problem.value} guidance={insights.value?.guidance ?? ''} {format} />
  <Notices {search} guidance={insights.value?.guidance} history={history.value ?? []} />
  <Vitals {search} problem={problem.value} {format} />
  <Tabs label="Parts of the search" param="tab" tabs={TABS} current={tab} reset={{ call: null }} />
  {#if graph.error}<Notice tone="bad">{graph.error}</Notice>{/if}
  {#if tab === 'insights'}
    <Loaded resource={insights} what="the insights">
      {#snippet children(value)}<InsightPanels insights={value} {search} />{/snippet}
    </Loaded>
  {:else if tab === 'calls'}
    <Calls {search} />
  {:else if tab === 'activity'}
    <Activity {search} {history} />
  {:else if !graph.nodes}
    {#if !graph.error}<Loading label="Loading the candidates" height={400} />{/if}
  {:else if tab === 'candidates'}
    <Candidates {graph} direction={search.direction} {format} />
  {:else}
    <div class="split">
      {#if problem.value?.manifest.regress && insights.value}<Formulas {search} pareto={insights.value.pareto} />{/if}
      <Progress {graph} direction={search.direction} {record} {format} />
      <Outcomes
        counts={search.counts}
        errors={insights.value?.errors.filter(({ status }) => status !== 'duplicate') ?? []}
      />
      <Lineage {graph} direction={search.direction} best={search.best?.id} {format} />
      <Story {search} {format} />
    </div>
  {/if}
</div>

{#if open !== null}
  <Candidate number={open} {search} problem={problem.value} {graph} excluded={insights.value?.excluded ?? []} />
{/if}

<style>
  .workspace {
    container-type: inline-size;
  }

  :global(main:has(.beside)) {
    max-width: none;
  }

  /* Opening a candidate may leave room for one column only. The tree that was clicked has to stay where it is. */
  @container (width < 900px) {
    .split > :global([aria-label='Outcomes']) {
      order: 1;
    }
  }

  @media (width >= 1000px) {
    .beside {
      margin-right: var(--pane);
    }
  }
</style>
