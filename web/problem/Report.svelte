<script lang="ts">
  import { duration, rounded } from '../lib/format.ts';
  import type { CheckReport } from '../lib/types.ts';
  import Facts from '../ui/Facts.svelte';
  import Notice from '../ui/Notice.svelte';

  const { report }: { report: CheckReport } = $props();
  const yesOrNo = (answer: boolean): string => (answer ? 'yes' : 'no');
</script>

<div class="report stack">
  <div class="stack tight">
    {#if report.findings.every(({ level }) => level !== 'warning')}
      <Notice tone="good">The check found nothing wrong.</Notice>
    {/if}
    {#each report.findings as { level, message }, index (index)}
      <Notice tone={level === 'warning' ? 'warn' : 'plain'}>{message}</Notice>
    {/each}
  </div>
  <div class="halves">
    <div>
      <h3>The seed program</h3>
      <Facts
        facts={[
          ['Score', rounded(report.seedScore, 8)],
          ['One evaluation', duration(report.milliseconds / 1000)],
          ['Repeatable', report.asked ? 'not tried' : yesOrNo(report.repeatable)],
          ['Standard deviation over random seeds', report.asked ? 'not tried' : rounded(report.spread)],
          ['Noisy, so each new best is measured again', yesOrNo(report.noisy)],
          ['Kept apart from the evaluator', yesOrNo(report.tamperProof)],
        ]}
      />
    </div>
    {#if report.probes.length > 0}
      <div>
        <h3>Degenerate programs</h3>
        <p class="muted small">The seed, with its answers deliberately corrupted. None of them should beat it.</p>
        <ul>
          {#each report.probes as probe, index (index)}
            <li>
              <div class="row apart">
                {probe.name}
                <span class="tag">{probe.status} {probe.score === null ? '' : rounded(probe.score, 5)}</span>
              </div>
              <p class="muted small few-lines" title={probe.detail}>{probe.detail}</p>
            </li>
          {/each}
        </ul>
      </div>
    {/if}
  </div>
</div>

<style>
  .report {
    container-type: inline-size;
  }

  .halves {
    column-gap: 48px;
  }

  li {
    padding: 5px 0;
    font-size: var(--text-dense);
  }

  li + li {
    border-top: 1px solid var(--line);
  }
</style>
