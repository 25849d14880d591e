<script lang="ts">
  import { getAll } from '../lib/api.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import type { ModelSummary } from '../lib/types.ts';
  import InstalledAgent from '../models/InstalledAgent.svelte';
  import Notice from '../ui/Notice.svelte';

  const models = new Resource<ModelSummary[]>(() => '/models', { load: getAll, watch: () => null });
</script>

{#if models.value?.every((model) => !model.default && !model.agent)}
  <Notice>
    <strong>No model is in use.</strong> Searches change programs by their syntax alone, at no cost.
    <a href="/models">Add a model</a>
    <InstalledAgent models={models.value} />
  </Notice>
{/if}
