<script lang="ts">
  import { route } from '../lib/route.svelte.ts';
  import Chosen from './Chosen.svelte';
  import Planned from './Planned.svelte';

  const comparison = $derived(route.param('comparison'));
</script>

<div class="stack">
  {#if comparison}<Planned id={comparison} />{:else}<Chosen />{/if}
</div>
