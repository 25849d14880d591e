<script lang="ts">
  import Key from '../charts/Key.svelte';
  import { NOTHING, signed } from '../lib/format.ts';
  import { searchPath } from '../lib/links.ts';
  import { scoreFormat, type ScoreFormat } from '../lib/scores.ts';
  import type { Curves, Scores, Search } from '../lib/types.ts';
  import Panel from '../ui/Panel.svelte';
  import Table from '../ui/Table.svelte';

  type Line = Curves['groups'][number] & { colour: string; dash: number[]; lone: Search | undefined };
  const { lines, ended }: { lines: Line[]; ended: boolean } = $props();

  const heldOut = $derived(lines.some(({ heldOut }) => heldOut));
  const controlled = $derived(lines.some(({ overControl }) => overControl));
  const format = $derived(scoreFormat(lines.flatMap(({ final, heldOut }) => [final?.mean, heldOut?.final?.mean])));
  const columns = $derived([
    'Line',
    heldOut ? 'Held-out score' : 'Best score',
    ...(controlled ? ['Gain over best-of-n'] : []),
    ...(heldOut ? ['Train score'] : []),
    'Searches',
  ]);
</script>

<!-- Both ends, since an interval reaches further on the side of its skew. -->
{#snippet cell(estimate: Scores['final'], write: ScoreFormat | typeof signed)}
  <td class="digits">
    {estimate ? write(estimate.mean) : NOTHING}
    {#if estimate?.interval}<div class="muted small">
        {estimate.interval.map((end) => write(end)).join(' to ')}
      </div>{/if}
  </td>
{/snippet}

<Panel title={ended ? 'Final scores' : 'Scores so far'} note="Means, with 95% intervals; best first" flush>
  <Table label="Score of each" {columns}>
    {#each lines.toSorted((a, b) => a.rank - b.rank) as line (line.searches[0])}
      {const { final, overControl } = $derived(line.heldOut ?? line)}
      <tr>
        <th scope="row">
          <Key colours={[line.colour]} dash={line.dash}>
            <span class="name">
              {#if line.lone}<a href={searchPath(line.lone.id)}>{line.name}</a>{:else}{line.name}{/if}
            </span>
          </Key>
        </th>
        {@render cell(final, format)}
        {#if controlled}{@render cell(overControl, signed)}{/if}
        {#if heldOut}{@render cell(line.final, format)}{/if}
        <td>{line.searches.length}</td>
      </tr>
    {/each}
  </Table>
</Panel>

<style>
  .name {
    width: max-content;
    max-width: 30vw;
    overflow-wrap: anywhere;
    white-space: normal;
  }
</style>
