<!-- Names a coding agent that the server's machine has. Only a command there can start it. -->
<script lang="ts">
  import { Resource } from '../lib/resource.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { ModelSetup, ModelSummary } from '../lib/types.ts';

  const { models }: { models: ModelSummary[] } = $props();
  const setup = new Resource<ModelSetup>(() => (visitor.session?.role === 'admin' ? '/models/setup' : null));
  const agent = $derived(setup.value?.agents.find((name) => !models.some((model) => model.name === name)));
</script>

{#if agent}
  <p class="muted small">
    The coding agent {agent} is on the server's PATH. To have it write candidates, start Ramify with
    <code>--agent {agent}</code>, or run <code>ramify attach --agent {agent}</code> beside it.
  </p>
{/if}
