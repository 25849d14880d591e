<script lang="ts">
  import { attempt, toasts } from '../lib/actions.svelte.ts';
  import { API } from '../lib/api.ts';
  import { candidateRoute } from '../lib/links.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { CandidateDetail, ProblemDetail, Search } from '../lib/types.ts';
  import Inject from '../search/steering/Inject.svelte';
  import { steer } from '../search/steering/steer.ts';
  import StartSearch from '../start/StartSearch.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import Icon from '../ui/Icon.svelte';

  interface Props {
    candidate: Pick<CandidateDetail, 'id' | 'number' | 'score' | 'hasArtifact'>;
    program: ProblemDetail['seed'];
    search: Search;
    problem: ProblemDetail | undefined;
    /** It is the root of an exclusion. */
    excluded: boolean;
  }

  const { candidate, program, search, problem, excluded }: Props = $props();
  let dialog = $state<'fork' | 'inject' | 'exclude'>();
  const onclose = (): void => (dialog = undefined);

  async function exclude(): Promise<void> {
    await steer(search.id, 'exclude', { candidate: candidate.id });
    toasts.show(`Candidate ${candidate.number} and its descendants are excluded.`);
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
  {#if candidate.hasArtifact}
    <a class="button" href={API + candidateRoute(candidate.id, '/artifact')} download>
      <Icon name="download" /> Artifact
    </a>
  {/if}
  {#if visitor.mayAct}
    <button class="button" onclick={() => (dialog = 'fork')}><Icon name="fork" /> Fork</button>
    <button class="button" onclick={() => (dialog = 'inject')}><Icon name="edit" /> Edit and inject</button>
    {#if excluded}
      <button class="button" onclick={() => attempt(() => steer(search.id, 'include', { candidate: candidate.id }))}>
        Undo the exclusion
      </button>
    {:else if candidate.number > 0}
      <button class="button" onclick={() => (dialog = 'exclude')}><Icon name="exclude" /> Exclude</button>
    {/if}
  {/if}
</div>

{#if dialog === 'fork' && problem}
  <StartSearch {problem} fork={{ search, candidate: candidate.id }} {onclose} />
{:else if dialog === 'inject'}
  <Inject {search} {program} from={candidate.number} {onclose} />
{:else if dialog === 'exclude'}
  <Dialog title="Exclude candidate {candidate.number}?" verb="Exclude" danger onsubmit={exclude} {onclose}>
    <p>
      It and its descendants will not be chosen as parents, count as the best, or show on the leaderboard. They stay in
      the history, and you can undo this.
    </p>
  </Dialog>
{/if}
