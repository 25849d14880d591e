<script lang="ts">
  import type { Direction } from '../lib/types.ts';
  import Icon from './Icon.svelte';

  const { direction }: { direction: Direction } = $props();
</script>

<span class="muted small">
  <Icon name={direction === 'maximize' ? 'up' : 'down'} size={11} />
  {direction === 'maximize' ? 'higher' : 'lower'} is better
</span>

<style>
  span {
    display: inline-flex;
    align-items: center;
    gap: 3px;
    white-space: nowrap;
  }
</style>
