<script lang="ts">
  import { toasts } from '../lib/actions.svelte.ts';
  import { API } from '../lib/api.ts';
  import { candidateRoute } from '../lib/links.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { CandidateDetail, ProblemDetail, Search } from '../lib/types.ts';
  import Inject from '../search/steering/Inject.svelte';
  import { isOpen, steer } from '../search/steering/steer.ts';
  import StartSearch from '../start/StartSearch.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import Icon from '../ui/Icon.svelte';

  interface Props {
    candidate: Pick<CandidateDetail, 'id' | 'number' | 'score'>;
    program: ProblemDetail['seed'];
    search: Search;
    problem: ProblemDetail | undefined;
    excluded: boolean;
  }

  const { candidate, program, search, problem, excluded }: Props = $props();
  let dialog = $state<'fork' | 'inject' | 'exclude'>();
  const onclose = (): void => (dialog = undefined);

  async function exclude(): Promise<void> {
    await steer(search.id, 'exclude', { candidate: candidate.id });
    toasts.show(`Candidate ${candidate.number} and its descendants no longer breed.`);
  }
</script>

<div class="row">
  <a class="button" href={API + candidateRoute(candidate.id, '/download')} download>
    <Icon name="download" /> Download
  </a>
  {#if candidate.number > 0}
    <a class="button" href={API + candidateRoute(candidate.id, '/download?format=patch')} download>
      <Icon name="download" /> Patch
    </a>
  {/if}
  {#if visitor.mayAct}
    <button class="button" onclick={() => (dialog = 'fork')}><Icon name="fork" /> Fork</button>
    {#if isOpen(search)}
      <button class="button" onclick={() => (dialog = 'inject')}><Icon name="edit" /> Edit and inject</button>
      {#if !excluded}
        <button class="button" onclick={() => (dialog = 'exclude')}><Icon name="exclude" /> Exclude</button>
      {/if}
    {/if}
  {/if}
</div>

{#if dialog === 'fork' && problem}
  <StartSearch {problem} fork={{ search, candidate: candidate.id }} {onclose} />
{:else if dialog === 'inject'}
  <Inject {search} {program} {onclose} />
{:else if dialog === 'exclude'}
  <Dialog title="Exclude candidate {candidate.number}?" verb="Exclude" danger onsubmit={exclude} {onclose}>
    <p>
      It and its descendants lose their claim to the title and the leaderboard, and breed no more. They stay in the
      history.
    </p>
  </Dialog>
{/if}
