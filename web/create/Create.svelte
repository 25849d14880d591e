<script lang="ts">
  import { route } from '../lib/route.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import Heading from '../ui/Heading.svelte';
  import Composer from './Composer.svelte';

  const [edit, from, version] = $derived(['edit', 'from', 'version'].map((name) => route.param(name)));
</script>

{#if visitor.mayAct}
  {#key [edit, from, version].join()}
    <Composer source={edit ?? from ?? null} version={version ?? null} copy={!edit} />
  {/key}
{:else}
  <Heading title="New problem">A viewer cannot create problems. Ask an admin for a member's access token.</Heading>
{/if}
