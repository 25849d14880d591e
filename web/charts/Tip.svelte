<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    /** The pointer, within an area of this size. The tip leans towards the middle. */
    left: number;
    top: number;
    width: number;
    height: number;
    children: Snippet;
  }

  const { left, top, width, height, children }: Props = $props();
  const lean = (far: boolean): string => (far ? 'calc(-100% - 12px)' : '12px');
</script>

<div
  class="card small digits"
  role="tooltip"
  style:left="{left}px"
  style:top="{top}px"
  style:translate="{lean(left > width / 2)}
  {lean(top > height / 2)}"
>
  {@render children()}
</div>

<style>
  div {
    position: absolute;
    z-index: 5;
    padding: 6px 10px;
    border-radius: var(--radius-small);
    box-shadow: var(--shadow);
    white-space: nowrap;
    pointer-events: none;
  }
</style>
