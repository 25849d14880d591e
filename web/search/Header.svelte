<script lang="ts">
  import { attempt, toasts } from '../lib/actions.svelte.ts';
  import { API, remove, withQuery } from '../lib/api.ts';
  import { progressOf } from '../lib/budget.ts';
  import { problemPath, searchPath, titleOf } from '../lib/links.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { ScoreFormat } from '../lib/scores.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { ProblemDetail, Search } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Heading from '../ui/Heading.svelte';
  import Icon from '../ui/Icon.svelte';
  import Menu from '../ui/Menu.svelte';
  import Status from '../ui/Status.svelte';
  import When from '../ui/When.svelte';
  import CandidateLink from './CandidateLink.svelte';
  import { isOpen, steer } from './steering/steer.ts';
  import Guide from './steering/Guide.svelte';
  import Inject from './steering/Inject.svelte';
  import Resume from './steering/Resume.svelte';

  interface Props {
    search: Search;
    problem: ProblemDetail | undefined;
    guidance: string;
    format: ScoreFormat;
  }

  const { search, problem, guidance, format }: Props = $props();
  const { id, status, best } = $derived(search);
  const isRepository = $derived(problem?.manifest.repository !== undefined);
  let dialog = $state<'resume' | 'stop' | 'guide' | 'inject' | 'delete'>();
  const onclose = (): void => (dialog = undefined);

  const EXPORTS = { csv: 'Export as CSV', jsonl: 'Export as JSON Lines', chat: 'Export the conversations' };
  const comparing = $derived(
    search.comparison ? { comparison: search.comparison } : { problem: search.problem, searches: id },
  );

  function resume(): void {
    if (progressOf(search) < 1) attempt(() => steer(id, 'resume'));
    else dialog = 'resume';
  }

  async function discard(): Promise<void> {
    const page = problemPath(search.problem);
    await remove(searchPath(id));
    toasts.show('Deleted the search.');
    route.go(page);
  }
</script>

<Heading title={titleOf(search)} tab="{format(best?.score)} · {status} · {search.problem}">
  <a href={withQuery(problemPath(search.problem), { version: search.version })}>{search.problem} v{search.version}</a>
  · {search.strategy} strategy · {search.models.join(', ') || 'no model'} · started <When time={search.createdAt} />
  {#if search.forkedFrom}· forked from <CandidateLink id={search.forkedFrom} />{/if}
  {#snippet badges()}<span role="status"><Status {status} /></span>{/snippet}
  {#snippet actions()}
    {#if visitor.mayAct}
      {#if status === 'running'}
        <button class="button" onclick={() => attempt(() => steer(id, 'pause'))}><Icon name="pause" /> Pause</button>
      {:else if status === 'paused'}
        <button class="button" onclick={resume}><Icon name="play" /> Resume</button>
      {:else if status === 'completed'}
        <button class="button" onclick={() => (dialog = 'resume')}><Icon name="play" /> Continue</button>
      {/if}
      {#if isOpen(search)}
        <button class="button" onclick={() => (dialog = 'stop')}><Icon name="stop" /> Stop</button>
      {/if}
    {/if}
    {#if best}
      <a class="button" href={API + searchPath(id, '/report')} download><Icon name="download" /> Report</a>
      <a class="button primary" href={API + searchPath(id, isRepository ? '/best?format=patch' : '/best')} download>
        <Icon name="download" />
        {isRepository ? 'Download patch' : 'Download best'}
      </a>
    {/if}
    <Menu label="More for this search">
      {#if visitor.mayAct}
        <button onclick={() => (dialog = 'guide')}><Icon name="guide" /> Give guidance</button>
        <button onclick={() => (dialog = 'inject')}><Icon name="upload" /> Inject a program</button>
        {#if status === 'paused'}
          <button onclick={() => (dialog = 'resume')}><Icon name="play" /> Resume with a new budget</button>
        {/if}
      {/if}
      <a href={withQuery('/compare', comparing)}><Icon name="compare" /> Compare with others</a>
      {#each Object.entries(EXPORTS) as [format, name] (format)}
        <a href={withQuery(API + searchPath(id, '/export'), { format })} download><Icon name="download" /> {name}</a>
      {/each}
      {#if visitor.mayAct}
        <button class="bad" onclick={() => (dialog = 'delete')}><Icon name="trash" /> Delete the search</button>
      {/if}
    </Menu>
  {/snippet}
</Heading>

{#if dialog === 'resume'}
  <Resume {search} {onclose} />
{:else if dialog === 'guide'}
  <Guide {search} {guidance} {onclose} />
{:else if dialog === 'inject' && problem}
  <Inject {search} program={problem.seed} {onclose} />
{:else if dialog === 'stop'}
  <Dialog title="Stop this search?" verb="Stop" danger onsubmit={() => steer(id, 'stop')} {onclose}>
    <p>Everything that it found is kept, and any candidate can be forked. To go on later, pause it instead.</p>
  </Dialog>
{:else if dialog === 'delete'}
  <Dialog title="Delete this search?" verb="Delete" danger onsubmit={discard} {onclose}>
    <p>Its candidates, prompts and replies go, and so do its places on the leaderboard. This cannot be undone.</p>
  </Dialog>
{/if}
