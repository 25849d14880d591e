<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    note?: string;
    /** The content reaches the edges, as a table or a canvas does. */
    flush?: boolean;
    tools?: Snippet;
    children: Snippet;
  }

  const { title, note, flush = false, tools, children }: Props = $props();
</script>

<section class="card" aria-label={title}>
  <header class="row apart">
    <div class="row name">
      <h2>{title}</h2>
      {#if note}<span class="muted small">{note}</span>{/if}
    </div>
    {#if tools}<div class="row">{@render tools()}</div>{/if}
  </header>
  <div class={['content', { flush }]}>{@render children()}</div>
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
  }

  header {
    min-height: 48px;
    padding: 8px var(--gap);
  }

  .name {
    align-items: baseline;
    row-gap: 0;
  }

  .content {
    flex: 1;
    padding: 0 var(--gap) var(--gap);
  }

  .flush {
    overflow: hidden;
    padding: 0;
    border-radius: 0 0 var(--radius) var(--radius);
  }
</style>
