<script lang="ts">
  import type { Insights } from '../../lib/types.ts';
  import Empty from '../../ui/Empty.svelte';
  import Panel from '../../ui/Panel.svelte';
  import Prose from '../../ui/Prose.svelte';
  import Scroller from '../../ui/Scroller.svelte';
  import When from '../../ui/When.svelte';
  import CandidateLink from '../CandidateLink.svelte';

  const { notes }: Pick<Insights, 'notes'> = $props();
</script>

<Panel title="Lessons in memory" flush>
  {#if notes.length === 0}
    <Empty title="No lessons">
      Strategies with a memory, such as reflexion, write down here what worked and what did not.
    </Empty>
  {:else}
    <Scroller label="Lessons" height="340px">
      <ul>
        {#each notes as note, index (index)}
          <li class="stack tight">
            <div class="row muted small">
              <span class="tag">{note.kind}</span>
              {#if note.candidate}<CandidateLink id={note.candidate} />{/if}
              <When time={note.createdAt} />
            </div>
            <Prose text={note.text} />
          </li>
        {/each}
      </ul>
    </Scroller>
  {/if}
</Panel>

<style>
  li {
    padding: 10px var(--gap);
    border-top: 1px solid var(--line);
  }
</style>
