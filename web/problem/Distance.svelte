<script lang="ts">
  import { comparable, distance } from '../lib/scores.ts';
  import type { ProblemSummary } from '../lib/types.ts';

  const { problem, score }: { problem: ProblemSummary; score: number | null } = $props();
  const record = $derived(comparable(problem)[0]);
</script>

{#if record}
  <span title={record.by}>
    {score === null ? 'To beat:' : distance(score, record, problem.direction)} the published {record.score}
  </span>
{:else}
  {problem.records.length > 0 ? 'Published figures are on other data sets' : 'No published figure'}
{/if}
