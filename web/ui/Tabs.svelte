<script lang="ts">
  import type { Query } from '../lib/api.ts';
  import { route } from '../lib/route.svelte.ts';

  interface Props {
    label: string;
    /** The parameter of the address that holds the tab. The first tab needs none. */
    param: string;
    tabs: readonly string[];
    current: string;
    /** What else changes in the address. */
    reset?: Query;
  }

  const { label, param, tabs, current, reset = {} }: Props = $props();
</script>

<nav aria-label={label}>
  {#each tabs as tab, index (tab)}
    <a href={route.with({ ...reset, [param]: index > 0 ? tab : null })} aria-current={tab === current || undefined}>
      {tab.charAt(0).toUpperCase() + tab.slice(1)}
    </a>
  {/each}
</nav>

<style>
  nav {
    display: flex;
    gap: clamp(14px, 2vw, 22px);
    overflow-x: auto;
    box-shadow: inset 0 -1px var(--line);
    scrollbar-width: none;
  }

  a {
    padding: 7px 0 8px;
    border-bottom: 2px solid transparent;
    outline-offset: -2px;
    color: var(--muted);
    font-size: var(--text-dense);
    font-weight: 500;
    text-decoration: none;
    white-space: nowrap;
  }

  a:hover,
  a[aria-current] {
    color: var(--ink);
  }

  a[aria-current] {
    border-color: var(--accent);
  }
</style>
