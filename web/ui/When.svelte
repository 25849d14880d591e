<script lang="ts">
  import { now } from '../lib/clock.ts';
  import { ago } from '../lib/format.ts';

  const { time }: { time: string } = $props();
  const exact = $derived(new Date(time).toLocaleString());
</script>

<time datetime={time} title={exact}>{ago(time, now())}</time>
