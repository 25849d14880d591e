<script lang="ts">
  import { rounded } from '../lib/format.ts';
  import { gain } from '../lib/scores.ts';
  import type { Direction } from '../lib/types.ts';

  interface Props {
    score: number;
    over: number;
    direction: Direction;
    /** What `over` is the score of. */
    name?: string;
    /** Other evidence speaks against the gain, so it is not shown as good news. */
    doubted?: boolean;
  }

  const { score, over, direction, name, doubted }: Props = $props();
  const lead = $derived(gain(score, over, direction));
</script>

{#if lead === 0}
  <span class="muted">{name ? `Same as ${name}` : 'same'}</span>
{:else}
  <span class="digits {lead < 0 ? 'bad' : doubted ? '' : 'good'}">
    {rounded(Math.abs(lead))}
    {lead > 0 ? 'better' : 'worse'}
  </span>
  {#if name}<span class="muted">than {name}</span>{/if}
{/if}
