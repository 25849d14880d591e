<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    /** For the browser's tab, where it should say more than the title. */
    tab?: string;
    badges?: Snippet;
    actions?: Snippet;
    children?: Snippet;
  }

  const { title, tab, badges, actions, children }: Props = $props();
</script>

<svelte:head><title>{tab ?? title} · Ramify</title></svelte:head>

<div class="row apart heading">
  <div class="words">
    <div class="row">
      <h1>{title}</h1>
      {@render badges?.()}
    </div>
    {#if children}<p class="muted">{@render children()}</p>{/if}
  </div>
  {#if actions}<div class="row actions">{@render actions()}</div>{/if}
</div>

<style>
  .heading {
    gap: 12px 24px;
  }

  .words {
    flex: 1 1 320px;
    min-width: 0;
  }

  p {
    margin-top: 3px;
    font-size: var(--text-dense);
  }

  /* Without their icons, the buttons fit one line. */
  @media (width < 480px) {
    .actions > :global(.button > svg) {
      display: none;
    }

    .actions > :global(input) {
      width: 180px;
    }
  }
</style>
