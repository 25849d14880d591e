<script lang="ts">
  import { route } from '../../lib/route.svelte.ts';

  const { param, label, names, value }: { param: string; label: string; names: string[]; value?: string } = $props();
</script>

<select
  class="small"
  aria-label={label}
  {value}
  onchange={(event) => route.set({ [param]: event.currentTarget.value })}
>
  {#each names as name (name)}<option value={name}>{name}</option>{/each}
</select>
