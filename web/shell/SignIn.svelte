<script lang="ts">
  import { Action } from '../lib/actions.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import Heading from '../ui/Heading.svelte';
  import Notice from '../ui/Notice.svelte';

  const action = new Action();
  let token = $state('');

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if ((await action.run(() => visitor.signIn(token.trim()))) && route.path === '/sign-in') route.go('/');
  }
</script>

<form class="card stack" onsubmit={submit}>
  <Heading title="Sign in">
    Paste the access token that this service's admin gave you. The browser remembers you.
  </Heading>
  <label class="field">
    Access token <input type="password" autocomplete="current-password" required bind:value={token} />
  </label>
  {#if action.error}<Notice tone="bad">{action.error}</Notice>{/if}
  <button class="button primary" disabled={action.busy}>Sign in</button>
</form>

<style>
  form {
    max-width: 400px;
    margin: 12vh auto 0;
    padding: 28px;
  }
</style>
