<script lang="ts">
  import { withQuery } from '../lib/api.ts';
  import { liveSearches, standingOf } from '../lib/feed.svelte.ts';
  import { problemPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { ProblemDetail } from '../lib/types.ts';
  import Loaded from '../ui/Loaded.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import Check from './Check.svelte';
  import Files from './Files.svelte';
  import Header from './Header.svelte';
  import Overview from './Overview.svelte';
  import SearchList from './SearchList.svelte';
  import Versions from './Versions.svelte';

  const { name }: { name: string } = $props();
  const searches = liveSearches(() => (visitor.signedIn ? { problem: name } : null));
  const standing = $derived(standingOf(searches));
  const detail = new Resource<ProblemDetail>(() => withQuery(problemPath(name), { version: route.param('version') }), {
    watch: () => standing,
    pause: 2000,
  });

  const tabs = $derived([
    'overview',
    ...(visitor.signedIn ? ['searches'] : []),
    ...(visitor.mayAct ? ['files'] : []),
    'check',
    'versions',
  ] as const);
  const tab = $derived(route.choice('tab', tabs));
</script>

<Loaded resource={detail} what="this problem">
  {#snippet children(problem)}
    <div class="stack">
      <Header {problem} />
      <Tabs label="Parts of the problem" param="tab" {tabs} current={tab} reset={{ file: null }} />
      {#if tab === 'overview'}
        <Overview {problem} {standing} />
      {:else if tab === 'searches'}
        <SearchList {searches} problem={name} />
      {:else if tab === 'files'}
        <Files {problem} />
      {:else if tab === 'check'}
        <Check {problem} onchecked={() => detail.refresh()} />
      {:else}
        <Versions {problem} />
      {/if}
    </div>
  {/snippet}
</Loaded>
