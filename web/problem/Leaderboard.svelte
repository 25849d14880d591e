<script lang="ts">
  import { withQuery } from '../lib/api.ts';
  import { costOf } from '../lib/budget.ts';
  import { candidatePage, problemPath } from '../lib/links.ts';
  import { List } from '../lib/list.svelte.ts';
  import { comparable, foldTies, gain, scoreFormat } from '../lib/scores.ts';
  import type { LeaderboardEntry, ProblemDetail } from '../lib/types.ts';
  import Better from '../ui/Better.svelte';
  import Empty from '../ui/Empty.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import More from '../ui/More.svelte';
  import Panel from '../ui/Panel.svelte';
  import Score from '../ui/Score.svelte';
  import Table from '../ui/Table.svelte';
  import Unit from '../ui/Unit.svelte';
  import When from '../ui/When.svelte';
  import Source from './Source.svelte';

  const { problem, standing }: { problem: ProblemDetail; standing: unknown } = $props();
  const board = new List<LeaderboardEntry>(
    () => withQuery(problemPath(problem.name, '/leaderboard'), { version: problem.version, limit: 50 }),
    { watch: () => standing, pause: 2000 },
  );

  const items = $derived(board.value?.items ?? []);
  const format = $derived(scoreFormat([...comparable(problem), ...items].map(({ score }) => score)));
  const entries = $derived(foldTies(items, format));
  /** Published figures stand among the entries, ahead of those that they equal. */
  const rows = $derived([...comparable(problem), ...entries].sort((a, b) => gain(b.score, a.score, problem.direction)));
  const heldOut = $derived(problem.manifest.heldOut !== false);
  const elsewhere = $derived(problem.records.filter(({ on }) => on !== undefined));

  const isOverfit = ({ testScore }: LeaderboardEntry): boolean =>
    testScore !== null &&
    problem.seedTestScore !== null &&
    gain(testScore, problem.seedTestScore, problem.direction) < 0;
</script>

<Panel title="Leaderboard" note="The best programs of all searches" flush>
  {#snippet tools()}<Unit unit={problem.unit} /><Better direction={problem.direction} />{/snippet}
  <Loaded resource={board} what="the leaderboard">
    <Table
      label="Ranking"
      columns={[
        'Rank',
        'Score',
        ...(heldOut ? ['Held out'] : []),
        'Program',
        'Strategy',
        'Model',
        'Cost to reach it',
        'Found',
      ]}
      numbers={['Score', 'Held out']}
    >
      {#each rows as row, index (index)}
        {#if 'rank' in row}
          <tr>
            <th scope="row" class="muted">{row.rank}</th>
            <td class="number"><strong><Score value={row.score} interval={row.interval} {format} /></strong></td>
            {#if heldOut}<td class="number">
                <Score value={row.testScore} {format} />
                {#if isOverfit(row)}<div><span class="tag warn">worse than the seed</span></div>{/if}
              </td>{/if}
            <td>
              <a href={candidatePage(row.id)}>{row.id}</a>
              <span class="muted">{row.operator}{row.equals > 0 ? `, and ${row.equals} more that tie` : ''}</span>
            </td>
            <td>{row.strategy}</td>
            <td>{row.model ?? 'none'}</td>
            <td class="muted">{costOf(row.spent)}</td>
            <td class="muted"><When time={row.createdAt} /></td>
          </tr>
        {:else}
          <tr class="published">
            <th scope="row"><span class="tag warn">published</span></th>
            <td class="number">{row.score}</td>
            {#if heldOut}<td></td>{/if}
            <td colspan="5"><Source figure={row} /></td>
          </tr>
        {/if}
      {/each}
    </Table>
    {#if entries.length === 0}
      <Empty title="No entries yet">Start a search, and its best programs appear here as they are found.</Empty>
    {/if}
    <More list={board} />
  </Loaded>
</Panel>

{#if elsewhere.length > 0}
  <Panel title="Published on other data sets" note="For reference; they cannot be ranked with the scores above" flush>
    <Table label="Figures on other data sets" columns={['Data set', 'Score', 'By']} numbers={['Score']}>
      {#each elsewhere as figure, index (index)}
        <tr>
          <th scope="row">{figure.on}</th>
          <td class="number">{figure.score}</td>
          <td class="by"><Source {figure} /></td>
        </tr>
      {/each}
    </Table>
  </Panel>
{/if}

<style>
  .published {
    background: color-mix(in srgb, var(--warn-soft) 45%, transparent);
  }

  .by {
    width: 70%;
  }
</style>
