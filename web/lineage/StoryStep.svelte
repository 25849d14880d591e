<script lang="ts">
  import Changes from '../candidate/Changes.svelte';
  import { plural } from '../lib/format.ts';
  import type { ScoreFormat } from '../lib/scores.ts';
  import type { Direction } from '../lib/types.ts';
  import CandidateLink from '../search/CandidateLink.svelte';
  import Gain from '../ui/Gain.svelte';
  import Score from '../ui/Score.svelte';
  import Words from '../ui/Words.svelte';
  import type { Step } from './steps.ts';

  const { step, direction, format }: { step: Step; direction: Direction; format: ScoreFormat } = $props();
  const { candidate, from, detours } = $derived(step);
  let open = $state(false);
</script>

<li>
  <div class="row apart">
    <span><strong><Score value={candidate.score} {format} /></strong></span>
    {#if from}<span class="small"><Gain score={candidate.score} over={from.score} {direction} /></span>{/if}
  </div>
  <div class="muted small">
    <span class="link"><CandidateLink id={candidate.id} /></span>
    {[candidate.operator, candidate.model, detours > 0 && `after ${plural(detours, 'step')} without gain`]
      .filter(Boolean)
      .join(' · ')}
  </div>
  {#if candidate.idea}<p class={{ 'few-lines': !open }}><Words text={candidate.idea} /></p>{/if}
  {#if from}
    <details bind:open>
      <summary>Diff</summary>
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
