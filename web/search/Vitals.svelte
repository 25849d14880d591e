<script lang="ts">
  import { MEASURES, progressOf, secondsLeft, usesOf } from '../lib/budget.ts';
  import { now } from '../lib/clock.ts';
  import { compact, dollars, duration, NOTHING, percent, plural, rounded } from '../lib/format.ts';
  import { comparable, type ScoreFormat } from '../lib/scores.ts';
  import { connection } from '../lib/stream.svelte.ts';
  import type { ProblemDetail, Search } from '../lib/types.ts';
  import Distance from '../problem/Distance.svelte';
  import AgainstSeed from '../ui/AgainstSeed.svelte';
  import Better from '../ui/Better.svelte';
  import Meter from '../ui/Meter.svelte';
  import Score from '../ui/Score.svelte';
  import Unit from '../ui/Unit.svelte';
  import { selecting } from './selection.ts';

  const { search, problem, format }: { search: Search; problem: ProblemDetail | undefined; format: ScoreFormat } =
    $props();
  const { best, direction } = $derived(search);
  const running = $derived(search.status === 'running');

  // Time runs on between two events, which may be minutes apart while a model thinks.
  const heard = $derived({ usage: search.usage, at: Date.now() });
  const silence = $derived(running && !connection.lost ? Math.floor((now() - heard.at) / 1000) : 0);
  const usage = $derived({ ...heard.usage, seconds: heard.usage.seconds + silence });
  const current = $derived({ budget: search.budget, usage });
  const left = $derived(secondsLeft(current));

  const rate = $derived.by(() => {
    const perSecond = usage.seconds > 0 ? usage.candidates / usage.seconds : 0;
    const [factor, unit] =
      perSecond >= 1 ? [1, 'a second'] : perSecond * 60 >= 1 ? [60, 'a minute'] : [3600, 'an hour'];
    return perSecond > 0 ? `${rounded(perSecond * factor)} candidates ${unit}` : 'No candidate yet';
  });
</script>

<dl class="card small digits">
  <div>
    <dt class="row apart">Best score <Better {direction} /></dt>
    <dd class="figure">
      {#if best}
        <a href={selecting(best.id)}><Score value={best.score} interval={best.interval} {format} /></a>
        <Unit unit={search.unit} />
      {:else}{NOTHING}{/if}
    </dd>
    <dd><AgainstSeed of={search} brief /></dd>
    {#if best && problem && comparable(problem).length > 0}<dd class="muted">
        <Distance {problem} score={best.score} />
      </dd>{/if}
  </div>
  {#if problem?.manifest.heldOut !== false}
    <div>
      <dt>Held-out score</dt>
      <dd class="figure"><Score value={best?.testScore} {format} /></dd>
      {#if search.seedTestScore !== null}<dd>The seed has {format(search.seedTestScore)}</dd>{/if}
      <dd class="muted few-lines" title={search.gap?.message}>On data that the search never sees</dd>
    </div>
  {/if}
  <div>
    <dt>Budget used</dt>
    <dd class="figure">{usesOf(current).length > 0 ? percent(progressOf(current), 1) : NOTHING}</dd>
    {#each usesOf(current) as { limit, used, allowed, share } (limit)}
      {const { label, write } = $derived(MEASURES[limit])}
      {const noun = $derived(limit === 'usd' || limit === 'seconds' ? '' : ` ${label.toLowerCase()}`)}
      <dd class="use muted">
        <span>
          {used > allowed && write(used) !== write(allowed)
            ? `${write(used)}${noun}, past the limit of ${write(allowed)}`
            : `${write(used)} of ${write(allowed)}${noun}`}
        </span>
        <Meter {share} />
      </dd>
    {/each}
  </div>
  <div>
    <dt>{running ? 'Time left' : 'Ran for'}</dt>
    <dd class="figure">{!running ? duration(usage.seconds) : left === null ? NOTHING : duration(Math.ceil(left))}</dd>
    <dd class="muted">{rate}</dd>
  </div>
  <div>
    <dt>Spent</dt>
    <dd class="figure">
      {#if usage.calls > 0 && usage.tokens === 0}
        {NOTHING}
      {:else if usage.usd === null && usage.calls > 0}
        {compact(usage.tokens)} <span class="unit">tokens</span>
      {:else}{dollars(usage.usd ?? 0)}{/if}
    </dd>
    <dd class="muted">
      {#if usage.calls === 0}
        No calls to a model
      {:else}
        {plural(usage.calls, 'call')} · {usage.usd === null ? 'cost unknown' : `${compact(usage.tokens)} tokens`}
        {#if usage.estimatedCalls > 0}· {usage.estimatedCalls} estimated{/if}
      {/if}
    </dd>
    {#if usage.ask}
      <dd class="muted">
        The evaluator: {plural(usage.ask.calls, 'call')} ·
        {usage.ask.usd === null ? `${compact(usage.ask.tokens)} tokens` : dollars(usage.ask.usd)}
      </dd>
    {/if}
  </div>
</dl>

<style>
  dl {
    display: flex;
    flex-wrap: wrap;
    gap: 1px;
    overflow: hidden;
    background: var(--line);

    > div {
      flex: 1 1 140px;
      min-width: 0;
      padding: 12px var(--gap);
      background: var(--surface);
    }

    > div:first-child {
      flex-basis: 230px;
    }
  }

  dt {
    color: var(--muted);
    font-weight: 500;
  }

  .figure {
    margin: 2px 0;

    @media (width < 480px) {
      font-size: var(--text-title);
    }

    a {
      color: inherit;
    }
  }

  .unit {
    font-size: var(--text-body);
    letter-spacing: 0;
  }

  .use {
    display: grid;
    gap: 2px;
    margin-bottom: 3px;
  }
</style>
