<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    /** An address, or else the text of an SVG document. As an image it can run nothing and load nothing. */
    src?: string | null;
    svg?: string | null;
    alt: string;
    height: number;
    fallback?: Snippet;
  }

  const { src, svg, alt, height, fallback }: Props = $props();
  const source = $derived(svg ? `data:image/svg+xml,${encodeURIComponent(svg)}` : src);
  let broken = $state<string>();
</script>

<div class="muted small" style:height="{height}px">
  {#if source && source !== broken}
    <img src={source} {alt} loading="lazy" onerror={() => (broken = source)} />
  {:else if fallback}
    {@render fallback()}
  {:else}
    The evaluator's picture is not an SVG document that a browser can show.
  {/if}
</div>

<style>
  div {
    display: flex;
    align-items: center;
    justify-content: center;
    overflow: hidden;
    padding: 12px;
    border-radius: var(--radius-small);
    background: var(--sunken);
  }

  /* Evaluators draw for a light page. */
  div:has(img) {
    background: #f3f4f1;
  }

  :global([data-theme='dark']) div:has(img) {
    filter: brightness(0.86);
  }

  img {
    width: 100%;
    height: 100%;
    object-fit: contain;
  }
</style>
