<script lang="ts">
  import { candidatePage, numberOf, searchOf, searchPath } from '../lib/links.ts';
  import { route } from '../lib/route.svelte.ts';
  import { selecting } from './selection.ts';

  const { id }: { id: string } = $props();
  const here = $derived(route.path === searchPath(searchOf(id)));
</script>

<a class="digits" href={here ? selecting(id) : candidatePage(id)}>{here ? `#${numberOf(id)}` : id}</a>
