<script lang="ts">
  import { Action } from '../lib/actions.svelte.ts';
  import { post, withQuery } from '../lib/api.ts';
  import { problemPath } from '../lib/links.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { Checked, ProblemDetail } from '../lib/types.ts';
  import Empty from '../ui/Empty.svelte';
  import Notice from '../ui/Notice.svelte';
  import Panel from '../ui/Panel.svelte';
  import Report from './Report.svelte';

  const { problem, onchecked }: { problem: ProblemDetail; onchecked: () => void } = $props();
  const action = new Action();
  let report = $derived(problem.check);

  async function check(): Promise<void> {
    const checked = await post<Checked>(withQuery(problemPath(problem.name, '/check'), { version: problem.version }));
    report = checked.check;
    onchecked();
  }
</script>

<Panel title="Check report" note="Can this evaluator's scores be believed?">
  {#snippet tools()}
    {#if visitor.mayAct && problem.runtime !== 'external'}
      <button class="button" disabled={action.busy} onclick={() => action.run(check)}>
        {action.busy ? 'Checking…' : report ? 'Check again' : 'Run the check'}
      </button>
    {/if}
  {/snippet}
  <div class="stack">
    {#if action.error}<Notice tone="bad">{action.error}</Notice>{/if}
    {#if report}
      <Report {report} />
    {:else if problem.runtime === 'external'}
      <Empty title="Nothing to check">This problem is scored outside Ramify.</Empty>
    {:else}
      <Empty title="Not checked yet">
        {#if problem.manifest.ask}
          The check scores the seed once for each split and stage. Each time, the evaluator asks a model up to
          {problem.manifest.ask.calls} questions.
        {:else}
          The check scores the seed several times and tries programs that ought to fail. It calls no model.
        {/if}
      </Empty>
    {/if}
  </div>
</Panel>
