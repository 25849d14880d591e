<script lang="ts">
  import { margin, scoreFormat, type ScoreFormat } from '../lib/scores.ts';

  interface Props {
    value: number | null | undefined;
    interval?: [number, number] | null;
    format?: ScoreFormat;
  }

  const { value, interval, format }: Props = $props();
  const write = $derived(format ?? scoreFormat([value]));
</script>

<span class="digits" title={value?.toString()}>{write(value)}</span>
{#if typeof value === 'number' && interval && interval[1] > interval[0]}
  <small class="muted digits" title="95% confidence interval: {interval[0]} to {interval[1]}">
    {margin(value, interval)}
  </small>
{/if}

<style>
  small {
    font-size: var(--text-small);
    font-weight: 400;
    letter-spacing: 0;
    white-space: nowrap;
  }
</style>
