<script lang="ts" generics="Value">
  import type { Snippet } from 'svelte';
  import type { Resource } from '../lib/resource.svelte.ts';
  import Empty from './Empty.svelte';
  import Loading from './Loading.svelte';

  interface Props {
    resource: Resource<Value>;
    /** As in "the leaderboard". */
    what: string;
    children: Snippet<[Value]>;
  }

  const { resource, what, children }: Props = $props();
</script>

{#if resource.value !== undefined}
  {@render children(resource.value)}
{:else if resource.error}
  <div role="alert">
    <Empty title="Could not load {what}">
      {resource.error}
      {#snippet action()}
        <button type="button" class="button" onclick={() => resource.refresh()}>Try again</button>
      {/snippet}
    </Empty>
  </div>
{:else}
  <Loading label="Loading {what}" />
{/if}
