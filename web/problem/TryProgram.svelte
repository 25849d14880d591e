<script lang="ts">
  import { untrack } from 'svelte';
  import Findings from '../candidate/Findings.svelte';
  import ProgramEditor from '../code/ProgramEditor.svelte';
  import { post } from '../lib/api.ts';
  import { problemPath } from '../lib/links.ts';
  import type { Evaluation, EvaluationRequest, ProblemDetail } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Notice from '../ui/Notice.svelte';
  import Score from '../ui/Score.svelte';
  import Status from '../ui/Status.svelte';

  const { problem, onclose }: { problem: ProblemDetail; onclose: () => void } = $props();
  let files = $state.raw(untrack(() => problem.seed.files));
  let result = $state.raw<Evaluation>();

  async function score(): Promise<void> {
    result = undefined;
    const request: EvaluationRequest = { files, version: problem.version };
    result = await post<Evaluation>(problemPath(problem.name, '/evaluations'), request);
  }
</script>

<Dialog title="Score a program" verb="Score" wide stay onsubmit={score} {onclose}>
  <ProgramEditor bind:files entry={problem.seed.entry} />
  {#if result}
    <div class="row" role="status" {@attach (element) => element.scrollIntoView({ block: 'nearest' })}>
      <span class="figure"><Score value={result.score} interval={result.interval} /></span>
      <Status status={result.status} />
    </div>
    {#if result.error}<Notice tone="bad">{result.error}</Notice>{/if}
    <Findings findings={result} />
  {/if}
</Dialog>
