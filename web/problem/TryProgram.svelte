<script lang="ts">
  import { untrack } from 'svelte';
  import Findings from '../candidate/Findings.svelte';
  import ProgramEditor from '../code/ProgramEditor.svelte';
  import { post } from '../lib/api.ts';
  import { Kept } from '../lib/kept.svelte.ts';
  import { problemPath } from '../lib/links.ts';
  import type { Evaluation, EvaluationRequest, ProblemDetail } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Notice from '../ui/Notice.svelte';
  import Score from '../ui/Score.svelte';
  import Status from '../ui/Status.svelte';
  import Unit from '../ui/Unit.svelte';

  const { problem, onclose }: { problem: ProblemDetail; onclose: () => void } = $props();
  const edits = new Kept<Record<string, string>>(
    untrack(() => `try.${problem.name}.${problem.version}`),
    'tab',
  );
  let scored = $state.raw<{ of: typeof edits.value; result: Evaluation }>();
  const result = $derived(scored?.of === edits.value ? scored?.result : undefined);

  async function score(): Promise<void> {
    scored = undefined;
    const of = edits.value;
    const request: EvaluationRequest = { files: of ?? problem.seed.files, version: problem.version };
    scored = { of, result: await post<Evaluation>(problemPath(problem.name, '/evaluations'), request) };
  }
</script>

<Dialog title="Score a program" verb="Score" wide stay onsubmit={score} {onclose}>
  <ProgramEditor program={problem.seed} {edits} />
  {#if result}
    <div class="row" role="status" {@attach (element) => element.scrollIntoView({ block: 'nearest' })}>
      <span class="figure"><Score value={result.score} interval={result.interval} /> <Unit unit={problem.unit} /></span>
      <Status status={result.status} />
    </div>
    {#if result.error}<Notice tone="bad">{result.error}</Notice>{/if}
    <Findings findings={result} />
  {/if}
</Dialog>
