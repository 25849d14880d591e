<script lang="ts">
  import { route } from '../lib/route.svelte.ts';
  import type { CandidateDetail } from '../lib/types.ts';
  import Choices from '../ui/Choices.svelte';
  import Empty from '../ui/Empty.svelte';
  import Changes from './Changes.svelte';

  const { candidate, best }: { candidate: CandidateDetail; best: string | undefined } = $props();
  const prefix = $derived(`${candidate.search}-`);
  const shorten = (id: string): string => (id.startsWith(prefix) ? id.slice(prefix.length) : id);

  /** The likely candidates to set it against, each once, under the first name that fits. */
  const likely = $derived(
    [
      { name: 'Parent', id: candidate.parents[0] },
      { name: 'Second parent', id: candidate.parents[1] },
      { name: 'Seed', id: `${prefix}0` },
      { name: 'Best', id: best },
    ].flatMap(({ name, id }, at, all) =>
      id && id !== candidate.id && all.findIndex((other) => other.id === id) === at ? [{ name, key: shorten(id) }] : [],
    ),
  );
  /** A number within this search, or the id of a candidate of any search. */
  const against = $derived(route.param('against') ?? likely[0]?.key ?? '');
</script>

<div class="row apart">
  <Choices
    label="Diff against"
    choices={likely.map(({ key }) => key)}
    value={against}
    name={(key) => `${likely.find((choice) => choice.key === key)?.name} #${key}`}
    onchange={(key) => route.set({ against: key })}
  />
  <input
    class="small"
    aria-label="Diff against any candidate, by number or id"
    placeholder="Other: number or id"
    size="16"
    value={likely.some(({ key }) => key === against) ? '' : against}
    onchange={(event) => route.set({ against: event.currentTarget.value.trim().replace(/^#/, '') })}
  />
</div>
{#if against}
  <Changes id={candidate.id} against={/^\d+$/.test(against) ? prefix + against : against} />
{:else}
  <Empty title="It has no parent">Type the number of another candidate to see how the two differ.</Empty>
{/if}
