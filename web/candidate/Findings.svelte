<script lang="ts">
  import { duration, rounded } from '../lib/format.ts';
  import { scoreFormat } from '../lib/scores.ts';
  import type { Evaluation } from '../lib/types.ts';
  import Facts from '../ui/Facts.svelte';
  import Meter from '../ui/Meter.svelte';
  import Picture from '../ui/Picture.svelte';
  import Table from '../ui/Table.svelte';
  import TextBlock from '../ui/TextBlock.svelte';

  const { findings }: { findings: Evaluation } = $props();
  const metrics = $derived(Object.entries(findings.metrics));
  const cases = $derived(Object.entries(findings.cases));
  const format = $derived(scoreFormat(cases.map(([, score]) => score)));
  const largest = $derived(Math.max(...cases.map(([, score]) => Math.abs(score))));
</script>

{#if findings.picture}<Picture svg={findings.picture} alt="The evaluator's picture of this result" height={240} />{/if}
{#if findings.feedback}<TextBlock title="Feedback" text={findings.feedback} />{/if}
{#if metrics.length > 0}
  <div>
    <h3>Metrics</h3>
    <Facts facts={metrics.map(([name, value]) => [name, rounded(value, 8)])} />
  </div>
{/if}
{#if cases.length > 0}
  <div class="stack tight">
    <h3>Cases</h3>
    <div class="card">
      <Table label="Score of each case" columns={['Case', 'Score', 'Size']} numbers={['Score']} height="300px">
        {#each cases as [name, score] (name)}
          <tr>
            <th scope="row">{name}</th>
            <td class="number">{format(score)}</td>
            <td class="bar"><Meter share={Math.abs(score) / largest} tone="plain" /></td>
          </tr>
        {/each}
      </Table>
    </div>
  </div>
{/if}
{#if findings.trace.length > 0}
  <TextBlock title="Trace" text={findings.trace.map(({ label, value }) => `${label}: ${value}`).join('\n')} />
{/if}
{#if findings.logs}<TextBlock title="Logs" text={findings.logs} />{/if}
{#if findings.milliseconds !== null}
  <p class="muted small">
    The evaluation took {duration(findings.milliseconds / 1000)}{findings.provenance ? `, ${findings.provenance}` : ''}.
  </p>
{/if}

<style>
  .bar {
    width: 40%;
  }
</style>
