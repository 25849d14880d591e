<script lang="ts">
  import Diff from '../code/Diff.svelte';
  import { get } from '../lib/api.ts';
  import { candidateRoute } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import type { CandidateDetail } from '../lib/types.ts';
  import Loaded from '../ui/Loaded.svelte';

  const { id, against }: { id: string; against: string } = $props();
  const pair = new Resource<CandidateDetail[]>(() => `${against} ${id}`, {
    load: (_key, signal) => Promise.all([against, id].map((one) => get<CandidateDetail>(candidateRoute(one), signal))),
  });
</script>

<Loaded resource={pair} what="the diff">
  {#snippet children([before, after])}
    {#if !before?.files}<p class="muted small">{against} has no program, so every line is new.</p>{/if}
    {#if after?.operator === 'rerun' && after.parents[0] === against}
      <p class="muted small">A rerun keeps its parent's code. Only the result that it starts from is new.</p>
    {/if}
    <Diff before={before?.files ?? null} after={after?.files ?? null} />
  {/snippet}
</Loaded>
