<script lang="ts">
  import { attempt } from '../lib/actions.svelte.ts';
  import { API } from '../lib/api.ts';
  import { route } from '../lib/route.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import { connection } from '../lib/stream.svelte.ts';
  import { theme } from '../lib/theme.svelte.ts';
  import Icon from '../ui/Icon.svelte';
  import IconButton from '../ui/IconButton.svelte';

  const SECTIONS = [
    { name: 'Problems', href: '/', covers: /^\/($|problems|new)/ },
    { name: 'Searches', href: '/searches', covers: /^\/searches/ },
    { name: 'Compare', href: '/compare', covers: /^\/compare/ },
    { name: 'Models', href: '/models', covers: /^\/models/ },
    { name: 'Workers', href: '/workers', covers: /^\/workers/ },
  ];
</script>

<header>
  <a class="brand" href="/"><img src="/icon.svg" alt="" width="24" height="24" /><span>Ramify</span></a>
  <nav aria-label="Sections">
    {#each visitor.signedIn ? SECTIONS : [] as { name, href, covers } (href)}
      <a {href} aria-current={covers.test(route.path) || undefined}>{name}</a>
    {/each}
  </nav>
  <a class="button quiet wide-only" href="{API}/docs">API</a>
  {#if visitor.session?.name}
    <span class="tag wide-only">{visitor.session.name} · {visitor.session.role}</span>
    <button class="button quiet" onclick={() => attempt(() => visitor.signOut())}>Sign out</button>
  {:else if visitor.session?.publicLeaderboards && !visitor.signedIn}
    <a class="button" href="/sign-in">Sign in</a>
  {/if}
  <IconButton
    icon={theme.name === 'dark' ? 'sun' : 'moon'}
    label="Switch to the {theme.name === 'dark' ? 'light' : 'dark'} theme"
    onclick={() => theme.toggle()}
  />
  <div class="connection" role="status">
    {#if connection.lost}
      <span class="tag warn"><Icon name="alert" size={13} /> Connection lost. Trying again…</span>
    {/if}
  </div>
</header>

<style>
  header {
    position: sticky;
    top: 0;
    z-index: 20;
    display: flex;
    align-items: center;
    gap: 4px;
    height: var(--bar);
    padding: 0 max(clamp(12px, 2.5vw, 28px), (100% - 1424px) / 2);
    border-bottom: 1px solid var(--line);
    background: var(--surface);
  }

  .brand {
    display: flex;
    align-items: center;
    gap: 8px;
    margin-right: 20px;
    color: var(--ink);
    font-size: var(--text-lead);
    font-weight: 650;
    letter-spacing: -0.02em;
    text-decoration: none;
  }

  nav {
    display: flex;
    flex: 1;
    overflow-x: auto;
    scrollbar-width: none;

    a {
      padding: 5px 11px;
      border-radius: var(--radius-small);
      outline-offset: -2px;
      color: var(--muted);
      font-size: var(--text-dense);
      font-weight: 500;
      text-decoration: none;
    }

    a:hover {
      color: var(--ink);
    }

    a[aria-current] {
      background: var(--sunken);
      color: var(--ink);
    }
  }

  .connection {
    position: absolute;
    top: calc(100% + 8px);
    left: 50%;
    translate: -50%;

    .tag {
      padding: 6px 14px;
      box-shadow: var(--shadow);
    }
  }

  @media (width < 640px) {
    .wide-only {
      display: none;
    }

    .brand {
      gap: 0;
      margin-right: 4px;
      font-size: 0;
    }

    nav {
      flex-wrap: wrap;
    }

    nav a {
      padding: 2px 7px;
      line-height: 20px;
    }
  }
</style>
