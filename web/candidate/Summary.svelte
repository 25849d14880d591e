<script lang="ts">
  import { costOf } from '../lib/budget.ts';
  import { dollars } from '../lib/format.ts';
  import { meaningOf } from '../lib/glossary.ts';
  import { gain, scoreFormat } from '../lib/scores.ts';
  import type { CandidateDetail, Search } from '../lib/types.ts';
  import CandidateLink from '../search/CandidateLink.svelte';
  import Gain from '../ui/Gain.svelte';
  import Notice from '../ui/Notice.svelte';
  import Prose from '../ui/Prose.svelte';
  import Score from '../ui/Score.svelte';
  import Unit from '../ui/Unit.svelte';

  interface Props {
    candidate: CandidateDetail;
    /** The seed's, where it has no parent. */
    parentScore: number | null;
    search: Search;
  }

  const { candidate, parentScore, search }: Props = $props();
  const { direction, seedTestScore, unit } = $derived(search);
  const { score, call } = $derived(candidate);
  const format = $derived(scoreFormat([score, parentScore]));
  const isOverfit = $derived(
    candidate.testScore !== null && seedTestScore !== null && gain(candidate.testScore, seedTestScore, direction) < 0,
  );
  const meaning = $derived(meaningOf(candidate.operator));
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
    <span class="figure"><Score value={score} interval={candidate.interval} {format} /> <Unit {unit} /></span>
    {#if parentScore !== null}<span class="small">
        <Gain
          {score}
          over={parentScore}
          {direction}
          name={candidate.parents.length > 0 ? 'its parent' : 'the seed'}
          doubted={isOverfit}
        />
      </span>{/if}
  </div>
{/if}
{#if candidate.error}<Notice tone={candidate.status === 'duplicate' ? 'plain' : 'bad'}>{candidate.error}</Notice>{/if}
{#if candidate.idea}<Prose text={candidate.idea} />{/if}
<dl class="digits">
  {#if candidate.testScore !== null}<dt>Held out</dt>
    <dd>
      <Score value={candidate.testScore} {format} />
      {#if candidate.number > 0 && seedTestScore !== null}(<Gain
          score={candidate.testScore}
          over={seedTestScore}
          {direction}
          name="the seed's {format(seedTestScore)}"
        />){/if}
    </dd>{/if}
  {#if candidate.measurements > 1}<dt>Mean of</dt>
    <dd>{candidate.measurements} evaluations</dd>{/if}
  <dt>Made by</dt>
  <dd>
    {candidate.operator}{meaning ? ` (${meaning})` : ''}, on island {candidate.island}{candidate.model
      ? `, with ${candidate.model}`
      : ''}
    {#if call}{call.usd === null ? 'at an unknown cost' : `for ${dollars(call.usd)}`}{/if}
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
