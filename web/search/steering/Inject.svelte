<script lang="ts">
  import { untrack } from 'svelte';
  import ProgramEditor from '../../code/ProgramEditor.svelte';
  import { post } from '../../lib/api.ts';
  import { searchPath } from '../../lib/links.ts';
  import type { CandidateSummary, ProblemDetail, Search } from '../../lib/types.ts';
  import Dialog from '../../ui/Dialog.svelte';
  import { select } from '../selection.ts';

  const { search, program, onclose }: { search: Search; program: ProblemDetail['seed']; onclose: () => void } =
    $props();
  let files = $state.raw(untrack(() => program.files));

  async function inject(): Promise<void> {
    select((await post<CandidateSummary>(searchPath(search.id, '/inject'), { files })).id);
  }
</script>

<Dialog title="Inject a program" verb="Inject" wide onsubmit={inject} {onclose}>
  <p class="muted">It is scored like any candidate, and can become a parent. It uses up no candidate of the budget.</p>
  <ProgramEditor bind:files entry={program.entry} />
</Dialog>
