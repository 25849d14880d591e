<script lang="ts">
  import Compare from '../compare/Compare.svelte';
  import Create from '../create/Create.svelte';
  import Home from '../home/Home.svelte';
  import Searches from '../home/Searches.svelte';
  import Workers from '../home/Workers.svelte';
  import { route } from '../lib/route.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import Models from '../models/Models.svelte';
  import Problem from '../problem/Problem.svelte';
  import Search from '../search/Search.svelte';
  import Heading from '../ui/Heading.svelte';
  import SignIn from './SignIn.svelte';

  // Names and ids hold no character that an address would escape.
  const [, section, name] = route.path.split('/');
  const isPublic = $derived(visitor.session?.publicLeaderboards && (section === '' || section === 'problems'));
</script>

{#snippet view()}
  {#if !visitor.signedIn && !isPublic}
    <SignIn />
  {:else if section === 'problems' && name}
    <Problem {name} />
  {:else if section === '' || section === 'problems' || section === 'sign-in'}
    <Home />
  {:else if section === 'searches'}
    <Searches />
  {:else if section === 'compare'}
    <Compare />
  {:else if section === 'new'}
    <Create />
  {:else if section === 'models'}
    <Models />
  {:else if section === 'workers'}
    <Workers />
  {:else}
    <Heading title="No such page">Check the address, or go to <a href="/">the problems</a>.</Heading>
  {/if}
{/snippet}

{#if visitor.signedIn && section === 'searches' && name}
  <Search id={name} />
{:else}
  <div>{@render view()}</div>
{/if}

<style>
  div {
    container-type: inline-size;
  }
</style>
