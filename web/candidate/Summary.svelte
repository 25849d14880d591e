<script lang="ts">
  import { costOf } from '../lib/budget.ts';
  import { dollars } from '../lib/format.ts';
  import { scoreFormat } from '../lib/scores.ts';
  import type { CandidateDetail, Direction } from '../lib/types.ts';
  import CandidateLink from '../search/CandidateLink.svelte';
  import Gain from '../ui/Gain.svelte';
  import Notice from '../ui/Notice.svelte';
  import Prose from '../ui/Prose.svelte';
  import Score from '../ui/Score.svelte';

  interface Props {
    candidate: CandidateDetail;
    parentScore: number | null;
    direction: Direction;
  }

  const { candidate, parentScore, direction }: Props = $props();
  const { score, call } = $derived(candidate);
  const format = $derived(scoreFormat([score, parentScore]));
</script>

{#snippet links(name: string, ids: string[])}
  {#if ids.length > 0}
    <dt>{name}</dt>
    <dd class="row">
      {#each ids as id, index (index)}<CandidateLink {id} />{/each}
    </dd>
  {/if}
{/snippet}

{#if score !== null}
  <div class="row score">
    <span class="figure"><Score value={score} interval={candidate.interval} {format} /></span>
    {#if parentScore !== null}<span class="small">
        <Gain {score} over={parentScore} {direction} name="its parent" />
      </span>{/if}
  </div>
{/if}
{#if candidate.error}<Notice tone={candidate.status === 'duplicate' ? 'plain' : 'bad'}>{candidate.error}</Notice>{/if}
{#if candidate.idea}<Prose text={candidate.idea} />{/if}
<dl class="digits">
  {#if candidate.testScore !== null}<dt>Held out</dt>
    <dd><Score value={candidate.testScore} {format} /></dd>{/if}
  {#if candidate.measurements > 1}<dt>Mean of</dt>
    <dd>{candidate.measurements} evaluations</dd>{/if}
  <dt>Made by</dt>
  <dd>
    {candidate.operator}, on island {candidate.island}{candidate.model ? `, with ${candidate.model}` : ''}
    {#if call && call.usd !== null}for {dollars(call.usd)}{/if}
  </dd>
  {@render links(candidate.parents.length > 1 ? 'Parents' : 'Parent', candidate.parents)}
  {@render links('Inspired by', candidate.inspirations)}
  <dt>Reached after</dt>
  <dd>{costOf(candidate.spent)}</dd>
</dl>

<style>
  .score {
    align-items: baseline;
    gap: 0 12px;
  }

  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 3px var(--gap);
    font-size: var(--text-dense);
  }

  dt {
    color: var(--muted);
  }
</style>
