<script lang="ts">
  import { Action } from '../lib/actions.svelte.ts';
  import { post, withQuery } from '../lib/api.ts';
  import { problemPath, searchPath } from '../lib/links.ts';
  import { route } from '../lib/route.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { ProblemDetail, Search } from '../lib/types.ts';
  import Notice from '../ui/Notice.svelte';
  import Panel from '../ui/Panel.svelte';
  import Score from '../ui/Score.svelte';
  import Table from '../ui/Table.svelte';
  import When from '../ui/When.svelte';

  const { problem }: { problem: ProblemDetail } = $props();
  const action = new Action();

  async function rescore(): Promise<void> {
    route.go(searchPath((await post<Search>(problemPath(problem.name, '/rescore'))).id));
  }
</script>

{#if action.error}<Notice tone="bad">{action.error}</Notice>{/if}
<Panel title="Versions" note="Every change makes a new one, with a leaderboard of its own" flush>
  {#snippet tools()}
    {#if visitor.mayAct && problem.versions.length > 1}
      <button class="button" disabled={action.busy} onclick={() => action.run(rescore)}>
        Score earlier bests under the newest
      </button>
    {/if}
  {/snippet}
  <Table label="All versions" columns={['Version', 'Seed score', 'Submitted']}>
    {#each problem.versions.toSorted((a, b) => b.version - a.version) as { version, seedScore, createdAt } (version)}
      <tr>
        <th scope="row">
          <a href={withQuery(problemPath(problem.name), { version })}>Version {version}</a>
          {#if version === problem.version}<span class="tag">shown</span>{/if}
        </th>
        <td><Score value={seedScore} /></td>
        <td class="muted"><When time={createdAt} /></td>
      </tr>
    {/each}
  </Table>
</Panel>
