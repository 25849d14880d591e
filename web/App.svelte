<script lang="ts">
  import { followService } from './lib/feed.svelte.ts';
  import { route } from './lib/route.svelte.ts';
  import { visitor } from './lib/session.svelte.ts';
  import { connection } from './lib/stream.svelte.ts';
  import { theme } from './lib/theme.svelte.ts';
  import Bar from './shell/Bar.svelte';
  import Toasts from './shell/Toasts.svelte';
  import Views from './shell/Views.svelte';
  import Empty from './ui/Empty.svelte';
  import Loading from './ui/Loading.svelte';

  $effect.pre(() => void theme.palette);
  $effect(() => (visitor.signedIn ? followService() : undefined));
  $effect(() => {
    if (visitor.session) return;
    void visitor.load();
    const retry = setInterval(() => visitor.error && visitor.load(), 3000);
    return () => clearInterval(retry);
  });
</script>

<svelte:window
  onpopstate={() => route.sync()}
  onclick={(event) => route.intercept(event)}
  ononline={() => (connection.online = true)}
  onoffline={() => (connection.online = false)}
/>
<svelte:document onvisibilitychange={() => (connection.visible = !document.hidden)} />

<a class="button skip" href="#main">Skip to the content</a>
<Bar />
<main id="main" tabindex="-1">
  {#if visitor.session}
    {#key route.path}
      <svelte:boundary onerror={(error) => console.error(error)}>
        <Views />
        {#snippet failed(error)}
          <Empty title="This page broke">
            Searches are not affected. Reload to go on. The cause: {String(error)}
          </Empty>
        {/snippet}
      </svelte:boundary>
    {/key}
  {:else if visitor.error}
    <Empty title="Waiting for the service">{visitor.error} This page keeps trying.</Empty>
  {:else}
    <Loading />
  {/if}
</main>
<Toasts />

<style>
  main {
    max-width: 1480px;
    margin: 0 auto;
    padding: 22px clamp(12px, 2.5vw, 28px) 56px;
  }

  .skip {
    position: fixed;
    top: 10px;
    left: 10px;
    z-index: 30;
  }

  .skip:not(:focus) {
    translate: 0 -60px;
  }
</style>
