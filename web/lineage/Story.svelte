<script lang="ts">
  import { getAll } from '../lib/api.ts';
  import { plural } from '../lib/format.ts';
  import { candidateRoute, searchOf } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import type { ScoreFormat } from '../lib/scores.ts';
  import type { CandidateSummary, Search } from '../lib/types.ts';
  import Empty from '../ui/Empty.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Panel from '../ui/Panel.svelte';
  import Scroller from '../ui/Scroller.svelte';
  import { stepsOf } from './steps.ts';
  import StoryStep from './StoryStep.svelte';

  const { search, format }: { search: Search; format: ScoreFormat } = $props();
  const { best, direction, gap } = $derived(search);
  const ancestry = new Resource<CandidateSummary[]>(() => best && candidateRoute(best.id, '/ancestry'), {
    async load(path, signal) {
      const line = await getAll<CandidateSummary>(path, signal);
      const [root] = line;
      if (!root || root.number === 0) return line;
      // A line that starts from a draft or an injected program is still measured from the seed.
      return [
        ...(await getAll<CandidateSummary>(candidateRoute(`${searchOf(root.id)}-0`, '/ancestry'), signal)),
        ...line,
      ];
    },
    watch: () => best?.score,
    keep: true,
  });
  const steps = $derived(stepsOf(ancestry.value ?? [], direction));
</script>

<Panel
  title="How the best was found"
  note={steps.length > 1 ? `${plural(steps.length - 1, 'step')}, last first` : ''}
  flush
>
  {#if best}
    <Loaded resource={ancestry} what="the story">
      <Scroller label="Steps" height="458px">
        <ol>
          {#each steps.toReversed() as step (step.candidate.id)}<StoryStep
              {step}
              doubted={gap?.widening}
              {direction}
              {format}
            />{/each}
        </ol>
        {#if steps.length === 1}
          <Empty title="No step yet">When a descendant does better, its idea, diff and gain are told here.</Empty>
        {/if}
      </Scroller>
    </Loaded>
  {:else}
    <Empty title="No best yet">The story starts with the first score.</Empty>
  {/if}
</Panel>

<style>
  ol {
    padding: 2px var(--gap) 0;
  }
</style>
