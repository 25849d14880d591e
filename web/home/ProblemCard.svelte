<script lang="ts">
  import { problemPath } from '../lib/links.ts';
  import { leadOf } from '../lib/prose.ts';
  import { comparable, scoreFormat } from '../lib/scores.ts';
  import type { ProblemSummary } from '../lib/types.ts';
  import Distance from '../problem/Distance.svelte';
  import AgainstSeed from '../ui/AgainstSeed.svelte';
  import Better from '../ui/Better.svelte';
  import Picture from '../ui/Picture.svelte';
  import Score from '../ui/Score.svelte';
  import Unit from '../ui/Unit.svelte';

  const { problem }: { problem: ProblemSummary } = $props();
  const score = $derived(problem.best?.score ?? problem.seedScore);
</script>

<a class="card" href={problemPath(problem.name)}>
  <Picture src={problem.picture} alt="" height={132}>
    {#snippet fallback()}<span class="initial" aria-hidden="true">{problem.name.slice(0, 2)}</span>{/snippet}
  </Picture>
  <div class="words">
    <h3 class="one-line section-title">{problem.name}</h3>
    <p class="muted small few-lines">{leadOf(problem.description)}</p>
  </div>
  <div class="standing">
    <div class="row apart">
      <span>
        {#if score === null}
          <span class="muted">Not scored yet</span>
        {:else}
          <strong><Score value={score} format={scoreFormat([score, comparable(problem)[0]?.score])} /></strong>
          <Unit unit={problem.unit} />
          <span class="muted small">({problem.best ? 'best' : 'seed'})</span>
        {/if}
      </span>
      <Better direction={problem.direction} />
    </div>
    <AgainstSeed of={problem} />
    <div class="small muted few-lines"><Distance {problem} {score} /></div>
  </div>
</a>

<style>
  a {
    display: grid;
    grid-template: auto auto 1fr / minmax(0, 1fr);
    padding: 6px;
    color: inherit;
    text-decoration: none;
  }

  a:hover {
    border-color: var(--accent);
  }

  .initial {
    font: 600 var(--text-figure) var(--mono);
  }

  .words,
  .standing {
    padding: 10px 10px 0;
  }

  .words p {
    min-height: 2lh;
  }

  .standing {
    padding-bottom: 8px;

    .row {
      align-items: baseline;
      row-gap: 0;
    }
  }

  strong {
    font-size: var(--text-title);
    letter-spacing: -0.02em;
  }
</style>
