<script lang="ts">
  import { costOf, progressOf } from '../lib/budget.ts';
  import { searchPath } from '../lib/links.ts';
  import type { Search } from '../lib/types.ts';
  import AgainstSeed from '../ui/AgainstSeed.svelte';
  import Better from '../ui/Better.svelte';
  import Meter from '../ui/Meter.svelte';
  import Score from '../ui/Score.svelte';
  import Status, { toneOf } from '../ui/Status.svelte';
  import Unit from '../ui/Unit.svelte';

  const { search }: { search: Search } = $props();
  const trouble = $derived(search.fault ? search.reason : search.failing);
</script>

<a class="card stack tight" href={searchPath(search.id)}>
  <div>
    <div class="row apart top">
      <h3 class="one-line">{search.problem}</h3>
      <Status status={search.status} />
    </div>
    <p class="muted small one-line">{search.label ?? search.strategy} · {search.models.join(', ') || 'no model'}</p>
  </div>
  <div class="row apart">
    <strong><Score value={search.best?.score} interval={search.best?.interval} /> <Unit unit={search.unit} /></strong>
    <Better direction={search.direction} />
  </div>
  <AgainstSeed of={search} />
  <Meter share={progressOf(search)} tone={toneOf(search.status)} />
  <p class="small digits few-lines {trouble ? 'bad' : 'muted'}">
    {trouble ?? costOf(search.usage)}
  </p>
</a>

<style>
  a {
    padding: 14px var(--gap);
    color: inherit;
    text-decoration: none;
  }

  a:hover {
    border-color: var(--accent);
  }

  .top {
    flex-wrap: nowrap;
  }

  strong {
    font-size: var(--text-title);
    line-height: 1.2;
    letter-spacing: -0.02em;
  }
</style>
