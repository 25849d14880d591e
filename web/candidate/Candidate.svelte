<script lang="ts">
  import { candidateRoute, numberOf } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { CandidateDetail, ProblemDetail, Search } from '../lib/types.ts';
  import type { LiveGraph } from '../search/graph.svelte.ts';
  import { select } from '../search/selection.ts';
  import Empty from '../ui/Empty.svelte';
  import Icon from '../ui/Icon.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Status from '../ui/Status.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import TextBlock from '../ui/TextBlock.svelte';
  import Actions from './Actions.svelte';
  import Against from './Against.svelte';
  import Conversation from './Conversation.svelte';
  import Findings from './Findings.svelte';
  import Source from './Source.svelte';
  import Summary from './Summary.svelte';
  import Transcript from './Transcript.svelte';

  interface Props {
    number: number;
    search: Search;
    problem: ProblemDetail | undefined;
    graph: LiveGraph;
    excluded: string[];
  }

  const { number, search, problem, graph, excluded }: Props = $props();
  const id = $derived(`${search.id}-${number}`);
  const isBest = $derived(search.best?.id === id);
  // The list of exclusions is read less often than the search.
  const isExcluded = $derived(excluded.includes(id) && !isBest);
  const detail = new Resource<CandidateDetail>(() => candidateRoute(id), {
    watch: () => [graph.at(number)?.status, graph.at(number)?.score, graph.happenings, isBest].join(),
    pause: 300,
  });

  const TABS = ['code', 'diff', 'results', 'prompt'] as const;
  const transcript = $derived(detail.value?.call?.transcript);
  const tabs = $derived(transcript ? ([...TABS, 'transcript'] as const) : TABS);
  const tab = $derived(route.choice('pane', tabs));
  const [before, after] = $derived([graph.before(number), graph.after(number)]);

  /** Takes the focus and gives it back, but leaves it with the tree, whose arrow keys choose candidates. */
  function borrowFocus(pane: HTMLElement): () => void {
    const lender = document.activeElement;
    if (!(lender instanceof HTMLCanvasElement)) pane.focus({ preventScroll: true });
    return () => queueMicrotask(() => lender instanceof HTMLElement && lender.focus({ preventScroll: true }));
  }
</script>

<section class="pane" aria-label="Candidate {number}" tabindex="-1" {@attach borrowFocus}>
  <div class="row top">
    <div class="row name">
      <h2 class="section-title">Candidate {number}</h2>
      {#if detail.value?.id === id}
        <Status status={detail.value.status} />
        {#if isBest || detail.value.champion}
          <span class="tag warn"><Icon name="star" size={11} /> {isBest ? 'best' : 'once best'}</span>
        {/if}
        {#if isExcluded}<span class="tag bad">excluded</span>{/if}
      {/if}
    </div>
    <span class="moves">
      <IconButton
        icon="left"
        label="Previous candidate"
        disabled={!before}
        onclick={() => before && select(before.number)}
      />
      <IconButton icon="right" label="Next candidate" disabled={!after} onclick={() => after && select(after.number)} />
      <IconButton icon="close" label="Close the candidate" onclick={() => select(null)} />
    </span>
  </div>
  <div class="stack body">
    <Loaded resource={detail} what="this candidate">
      {#snippet children(candidate)}
        {const { files, entry } = $derived(candidate)}
        {const parentScore = $derived(graph.at(numberOf(candidate.parents[0] ?? `${search.id}-0`))?.score ?? null)}
        <Summary {candidate} parentScore={candidate.number > 0 ? parentScore : null} {search} />
        {#if files && entry}
          <Actions {candidate} program={{ files, entry }} {search} {problem} excluded={isExcluded} />
        {/if}
        <Tabs label="Parts of the candidate" param="pane" {tabs} current={tab} />
        {#if tab === 'results'}
          <Findings findings={candidate} />
          {#each candidate.notes as note, index (index)}<TextBlock
              title="Memory: {note.kind}"
              text={note.text}
            />{/each}
          {#if candidate.milliseconds === null}
            <Empty title="Not evaluated">
              {candidate.status === 'pending'
                ? 'It waits for its turn.'
                : 'It was stopped before an evaluation was spent on it.'}
            </Empty>
          {/if}
        {:else if tab === 'prompt'}
          {#if candidate.call}
            <Conversation call={candidate.call} />
          {:else}
            <Empty title="No prompt">No model had a part in this candidate.</Empty>
          {/if}
        {:else if tab === 'transcript' && transcript}
          <Transcript actions={transcript} />
        {:else if !files || !entry}
          <Empty title="No program">
            The attempt gave none. If a model replied, the {transcript ? 'Transcript' : 'Prompt'} tab shows what it said.
          </Empty>
        {:else if tab === 'diff'}
          <Against {candidate} best={search.best?.id} />
        {:else}
          <Source {files} {entry} />
        {/if}
      {/snippet}
    </Loaded>
  </div>
</section>

<style>
  .pane {
    position: fixed;
    inset: var(--bar) 0 0;
    z-index: 10;
    display: flex;
    flex-direction: column;
    background: var(--surface);
  }

  @media (width >= 1000px) {
    .pane {
      left: auto;
      width: var(--pane);
      border-left: 1px solid var(--line);
    }
  }

  .top {
    flex-wrap: nowrap;
    padding: 8px 8px 8px 20px;
    border-bottom: 1px solid var(--line);
    white-space: nowrap;
  }

  .name {
    gap: 2px 8px;
  }

  .moves {
    display: flex;
    margin-left: auto;
  }

  .body {
    grid-auto-rows: max-content;
    gap: 14px;
    overflow: auto;
    padding: var(--gap) 20px 32px;
    overscroll-behavior: contain;
  }

  @media (width < 480px) {
    .top {
      gap: 4px;
      padding-left: 12px;
    }

    .body {
      padding-inline: 12px;
    }
  }
</style>
