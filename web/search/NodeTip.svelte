<script lang="ts">
  import type { ScoreFormat } from '../lib/scores.ts';
  import type { Node } from './graph.svelte.ts';

  const { node, format }: { node: Node; format: ScoreFormat } = $props();
</script>

<strong>{node.score === null ? node.status : format(node.score)}</strong>
<div class="muted">#{node.number} · {node.operator} · island {node.island}</div>
