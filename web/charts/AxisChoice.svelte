<script lang="ts">
  import { MEASURES } from '../lib/budget.ts';
  import { route } from '../lib/route.svelte.ts';
  import Choices from '../ui/Choices.svelte';

  type Axis = keyof typeof MEASURES;

  const { axes, axis }: { axes: readonly Axis[]; axis: Axis } = $props();
</script>

<Choices
  label="Plot against"
  choices={axes}
  value={axis}
  name={(x) => MEASURES[x].label}
  onchange={(x) => route.set({ x })}
/>
