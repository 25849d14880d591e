<script lang="ts">
  import { NOTHING } from '../lib/format.ts';
  import { scoreFormat } from '../lib/scores.ts';
  import { differences } from '../lib/settings.ts';
  import { colourAt, theme } from '../lib/theme.svelte.ts';
  import type { Curves, Search } from '../lib/types.ts';
  import Empty from '../ui/Empty.svelte';
  import Panel from '../ui/Panel.svelte';
  import Setting from '../ui/Setting.svelte';
  import Table from '../ui/Table.svelte';
  import CurveChart from './CurveChart.svelte';
  import Ranking from './Ranking.svelte';

  const { curves, searches }: { curves: Curves; searches: Search[] } = $props();
  /** So that no line is told from another by its colour alone. */
  const DASHES = [[], [7, 3], [2, 3], [9, 3, 2, 3]];

  const groups = $derived(
    curves.groups.map((group, index) => {
      const members = searches.filter(({ id }) => group.searches.includes(id));
      const lone = members.length === 1 && members[0]?.strategy !== group.name ? members[0] : undefined;
      const look = { colour: colourAt(theme.palette.series, index), dash: DASHES[index % DASHES.length] ?? [] };
      return {
        ...group,
        ...look,
        members,
        lone,
        name: lone ? lone.label || `${lone.strategy} …${lone.id.slice(-4)}` : group.name,
      };
    }),
  );
  const format = $derived(scoreFormat(groups.map(({ final }) => final?.mean)));
  const differing = $derived(differences(groups.map(({ members }) => members)));
</script>

<CurveChart lines={groups} direction={curves.direction} {format} />

<Ranking lines={groups} ended={curves.ended} />

{#if groups.length > 1}
  <Panel title="Settings that differ" flush>
    {#if differing.length === 0}
      <Empty title="None">These searches were set up alike.</Empty>
    {:else}
      <Table label="Differing settings" columns={['Setting', ...groups.map(({ name }) => name)]} height="480px">
        {#each differing as [setting, values] (setting)}
          <tr>
            <Setting key={setting} />
            {#each values as value, index (index)}<td class={{ wrap: value.length > 30 }}>{value || NOTHING}</td>{/each}
          </tr>
        {/each}
      </Table>
    {/if}
  </Panel>
{/if}
