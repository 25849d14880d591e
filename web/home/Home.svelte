<script lang="ts">
  import FileButton from '../create/FileButton.svelte';
  import FitFormula from '../create/FitFormula.svelte';
  import { getAll } from '../lib/api.ts';
  import { every } from '../lib/clock.ts';
  import { liveSearches, standingOf } from '../lib/feed.svelte.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import { connection } from '../lib/stream.svelte.ts';
  import type { ProblemSummary } from '../lib/types.ts';
  import { isOpen } from '../search/steering/steer.ts';
  import Empty from '../ui/Empty.svelte';
  import Heading from '../ui/Heading.svelte';
  import Icon from '../ui/Icon.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import NoModel from './NoModel.svelte';
  import ProblemCard from './ProblemCard.svelte';
  import SearchCard from './SearchCard.svelte';

  const running = liveSearches(() => (visitor.signedIn ? { status: 'running' } : null));
  const paused = liveSearches(() => (visitor.signedIn ? { status: 'paused' } : null));
  const RECENT = 3;
  const newest = liveSearches(() => (visitor.signedIn ? { limit: RECENT } : null));
  /** Those under way, and then the latest that have ended. */
  const active = $derived([
    ...(running.value?.items ?? []),
    ...(paused.value?.items ?? []),
    ...(newest.value?.items ?? []).slice(0, RECENT).filter((search) => !isOpen(search)),
  ]);
  const MOST_ACTIVE = 6;

  const problems = new Resource<ProblemSummary[]>(() => '/problems', {
    load: getAll,
    // No event announces a new problem, or the score of a seed.
    watch: () => `${standingOf(running)} ${connection.visible && every(15)}`,
    pause: 2000,
  });

  let filter = $state('');
  let table = $state.raw<[string, Blob]>();
  const matches = ({ name, description }: ProblemSummary): boolean =>
    `${name} ${description}`.toLowerCase().includes(filter.trim().toLowerCase());
  /** The user's own problems come first, then those that have been searched. */
  const weight = ({ builtin, best }: ProblemSummary): number => (builtin ? 0 : 2) + (best ? 1 : 0);
</script>

<div class="stack">
  <Heading title="Problems">
    Each is a starting program, the seed, and an evaluator that scores programs. Open one to see its leaderboard or
    start a search.
    {#snippet actions()}
      <input type="search" aria-label="Filter the problems" placeholder="Filter" bind:value={filter} />
      {#if visitor.mayAct}
        <FileButton label="Fit a formula to a CSV" accept=".csv,.tsv" onfiles={([file]) => (table = file)} />
        <a class="button primary" href="/new"><Icon name="plus" /> New problem</a>{/if}
    {/snippet}
  </Heading>
  {#if visitor.signedIn}<NoModel />{/if}

  {#if active.length > 0}
    <section class="stack tight" aria-label="Recent searches">
      <div class="row apart">
        <h2>Recent searches</h2>
        <a class="small" href="/searches">
          {active.length > MOST_ACTIVE ? `${active.length - MOST_ACTIVE} more` : 'All searches'}
        </a>
      </div>
      <div class="cards searches">
        {#each active.slice(0, MOST_ACTIVE) as search (search.id + search.status)}<SearchCard {search} />{/each}
      </div>
    </section>
  {/if}

  <Loaded resource={problems} what="the problems">
    {#snippet children(all)}
      {const shown = $derived(all.filter(matches).sort((a, b) => weight(b) - weight(a)))}
      <section class="stack tight" aria-label="All problems">
        <h2 class={{ unseen: active.length === 0 }}>All problems</h2>
        <div class="cards">
          {#each shown as problem (problem.name)}<ProblemCard {problem} />{/each}
        </div>
      </section>
      {#if shown.length === 0}
        <Empty title="No problem here">{filter ? 'Try fewer words.' : 'Create one from a template.'}</Empty>
      {/if}
    {/snippet}
  </Loaded>
</div>

{#if table}<FitFormula {table} onclose={() => (table = undefined)} />{/if}

<style>
  .cards {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(100%, 290px), 1fr));
    gap: var(--gap);
  }

  .searches {
    margin-bottom: 8px;
  }
</style>
