<script lang="ts">
  import Changes from '../candidate/Changes.svelte';
  import type { ScoreFormat } from '../lib/scores.ts';
  import type { Direction } from '../lib/types.ts';
  import CandidateLink from '../search/CandidateLink.svelte';
  import Gain from '../ui/Gain.svelte';
  import Score from '../ui/Score.svelte';
  import Words from '../ui/Words.svelte';
  import type { Step } from './steps.ts';

  const MOST_CHANGES = 3;

  interface Props {
    step: Step;
    /** The gains do not carry over to held-out data. */
    doubted: boolean | undefined;
    direction: Direction;
    format: ScoreFormat;
  }

  const { step, doubted, direction, format }: Props = $props();
  const { candidate, from, changes } = $derived(step);
  let open = $state(false);
  const shown = $derived(open ? changes : changes.slice(-MOST_CHANGES));
</script>

<li>
  <div class="row apart">
    <span><strong><Score value={candidate.score} {format} /></strong></span>
    {#if from}<span class="small"><Gain score={candidate.score} over={from.score} {direction} {doubted} /></span>{/if}
  </div>
  {#if changes.length > 1}<p class="muted small">From {changes.length} changes together:</p>{/if}
  {#if shown.length < changes.length}<p class="muted small">… open the diff for the earlier ones</p>{/if}
  {#each shown as { id, number, operator, model, parents, idea } (id)}
    <div class="muted small">
      <span class="link"><CandidateLink {id} /></span>
      {[operator, model, number > 0 && parents.length === 0 && 'no parent'].filter(Boolean).join(' · ')}
      {#each parents.slice(1) as other, index (index)}
        · second parent <span class="link"><CandidateLink id={other} /></span>
      {/each}
    </div>
    {#if idea}<p class={{ 'few-lines': !open }}><Words text={idea} /></p>{/if}
  {/each}
  {#if from}
    <details bind:open>
      <summary>Diff against #{from.number}</summary>
      {#if open}<Changes id={candidate.id} against={from.id} />{/if}
    </details>
  {/if}
</li>

<style>
  li {
    position: relative;
    padding: 0 0 14px 22px;
    font-size: var(--text-dense);
  }

  li::before,
  li:not(:last-child)::after {
    position: absolute;
    background: var(--champion);
    content: '';
  }

  li::before {
    top: 5px;
    left: 0;
    width: 9px;
    height: 9px;
    border-radius: 50%;
  }

  li:not(:last-child)::after {
    top: 17px;
    bottom: -2px;
    left: 4px;
    width: 1px;
    opacity: 0.45;
  }

  .link {
    display: inline-block;
    margin-right: 4px;
  }

  summary {
    font-size: var(--text-small);
  }

  details :global(.cm-gutters) {
    display: none !important;
  }
</style>
