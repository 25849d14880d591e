<script lang="ts">
  import { gain, scoreFormat } from '../lib/scores.ts';
  import type { ProblemSummary, Search } from '../lib/types.ts';
  import Gain from './Gain.svelte';

  /** How the best of a search or a problem stands against the seed. `brief` where its held-out scores are on show. */
  const { of, brief }: { of: Search | ProblemSummary; brief?: boolean } = $props();
  const { best, seedScore, seedTestScore, direction } = $derived(of);
  const testScore = $derived(best?.testScore ?? null);
  const format = $derived(scoreFormat([testScore, seedTestScore]));

  const warning = $derived.by(() => {
    if (!best || seedScore === null || gain(best.score, seedScore, direction) <= 0) return undefined;
    const isWidening = 'gap' in of && of.gap?.widening;
    if (testScore === null || seedTestScore === null) return isWidening ? 'Fails on held-out data' : undefined;
    const lead = gain(testScore, seedTestScore, direction);
    if (lead <= 0) return `${lead < 0 ? 'Worse' : 'No better'} on held-out data`;
    return isWidening ? 'Gains far less on held-out data' : undefined;
  });
</script>

{#if best && seedScore !== null}
  <div class="small">
    <div>
      <Gain
        score={best.score}
        over={seedScore}
        {direction}
        name="the seed{warning ? ' on training data' : ''}"
        doubted={Boolean(warning)}
      />
    </div>
    {#if testScore !== null && !brief}
      <div class="muted digits">
        Held out: {format(testScore)}{seedTestScore === null ? '' : `, the seed ${format(seedTestScore)}`}
      </div>
    {/if}
    {#if warning}<span class="tag warn">{warning}</span>{/if}
  </div>
{/if}
