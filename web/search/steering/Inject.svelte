<script lang="ts">
  import { untrack } from 'svelte';
  import ProgramEditor from '../../code/ProgramEditor.svelte';
  import { post } from '../../lib/api.ts';
  import { Kept } from '../../lib/kept.svelte.ts';
  import { searchPath } from '../../lib/links.ts';
  import type { CandidateSummary, ProblemDetail, Search } from '../../lib/types.ts';
  import Dialog from '../../ui/Dialog.svelte';
  import { select } from '../selection.ts';

  interface Props {
    search: Search;
    program: ProblemDetail['seed'];
    /** The candidate that the program is from. */
    from?: number;
    onclose: () => void;
  }

  const { search, program, from, onclose }: Props = $props();
  const edits = new Kept<Record<string, string>>(
    untrack(() => `inject.${search.id}.${from}`),
    'tab',
  );

  async function inject(): Promise<void> {
    const { id } = await post<CandidateSummary>(searchPath(search.id, '/inject'), {
      files: edits.value ?? program.files,
    });
    edits.value = null;
    select(id);
  }
</script>

<Dialog title="Inject a program" verb="Inject" wide onsubmit={inject} {onclose}>
  <p class="muted">It is scored like any candidate, and can become a parent. It uses up no candidate of the budget.</p>
  <ProgramEditor {program} {edits} />
</Dialog>
