<script lang="ts">
  import { API } from '../lib/api.ts';
  import { candidatePage, candidateRoute } from '../lib/links.ts';
  import { comparable, scoreFormat } from '../lib/scores.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { ProblemDetail } from '../lib/types.ts';
  import AgainstSeed from '../ui/AgainstSeed.svelte';
  import Icon from '../ui/Icon.svelte';
  import Panel from '../ui/Panel.svelte';
  import Picture from '../ui/Picture.svelte';
  import Prose from '../ui/Prose.svelte';
  import Score from '../ui/Score.svelte';
  import Unit from '../ui/Unit.svelte';
  import Distance from './Distance.svelte';
  import Leaderboard from './Leaderboard.svelte';

  const { problem, standing }: { problem: ProblemDetail; standing: unknown } = $props();
  const { best, seedScore } = $derived(problem);
  const score = $derived(best?.score ?? seedScore);
</script>

<div class="split">
  <Panel title="Description" note="What the model reads"><Prose text={problem.description} /></Panel>
  <Panel title={best ? 'Best program' : 'Seed program'}>
    <div class="stack tight">
      {#if problem.picture}<Picture src={problem.picture} alt="The evaluator's picture of it" height={160} />{/if}
      <div class="figure">
        <Score value={score} format={scoreFormat([score, seedScore, comparable(problem)[0]?.score])} />
        <Unit unit={problem.unit} />
      </div>
      <div class="small">
        <AgainstSeed of={problem} />
        <p class="muted"><Distance {problem} {score} /></p>
      </div>
      {#if best && visitor.signedIn}
        <div class="row">
          <a class="button" href={candidatePage(best.id)}>Inspect</a>
          <a class="button" href={API + candidateRoute(best.id, '/download')} download>
            <Icon name="download" /> Download
          </a>
        </div>
      {/if}
    </div>
  </Panel>
</div>
<Leaderboard {problem} {standing} />
