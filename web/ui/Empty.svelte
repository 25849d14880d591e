<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, action, children }: { title: string; action?: Snippet; children: Snippet } = $props();
</script>

<div>
  <strong>{title}</strong>
  <p class="muted">{@render children()}</p>
  {#if action}<span>{@render action()}</span>{/if}
</div>

<style>
  div {
    display: grid;
    place-content: center;
    justify-items: center;
    gap: 2px;
    padding: 28px var(--gap) 32px;
    text-align: center;
  }

  p {
    max-width: 52ch;
    font-size: var(--text-dense);
  }

  span {
    margin-top: 10px;
  }
</style>
