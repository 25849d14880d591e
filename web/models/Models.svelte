<script lang="ts">
  import { SvelteMap } from 'svelte/reactivity';
  import { getAll, messageOf, post, remove, withQuery } from '../lib/api.ts';
  import { every } from '../lib/clock.ts';
  import { modelPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import { connection } from '../lib/stream.svelte.ts';
  import type { ModelSetup, ModelSummary, Page, Probe } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Empty from '../ui/Empty.svelte';
  import Heading from '../ui/Heading.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Notice from '../ui/Notice.svelte';
  import AddModel from './AddModel.svelte';
  import ChangeKey from './ChangeKey.svelte';
  import InstalledAgent from './InstalledAgent.svelte';
  import ModelCard, { type Trial } from './ModelCard.svelte';

  const isAdmin = $derived(visitor.session?.role === 'admin');
  const models = new Resource<ModelSummary[]>(() => '/models', {
    load: getAll,
    watch: () => connection.visible && every(3),
    pause: 200,
  });
  const setup = new Resource<ModelSetup>(() => (isAdmin ? '/models/setup' : null));
  const maySet = $derived(setup.value?.refusal === null);
  const trials = new SvelteMap<string, Trial>();
  let isAdding = $state(false);
  let rekeying = $state<string>();
  let removing = $state.raw<ModelSummary>();

  async function tryOut({ name }: ModelSummary): Promise<void> {
    trials.set(name, 'running');
    try {
      for (const probe of (await post<Page<Probe>>(withQuery('/probes', { model: name }))).items)
        trials.set(name, probe);
    } catch (error) {
      trials.set(name, { ok: false, detail: messageOf(error) });
    }
    models.refresh();
  }

  function onsaved(model: ModelSummary): void {
    models.refresh();
    void tryOut(model);
  }

  async function forget(name: string): Promise<void> {
    await remove(modelPath(name));
    trials.delete(name);
    models.refresh();
  }
</script>

<div class="stack">
  <Heading title="Models">
    The language models that write programs. A search uses all of them, unless it names some.
    {#snippet actions()}
      {#if maySet}<button class="button primary" onclick={() => (isAdding = true)}>Add a model</button>{/if}
    {/snippet}
  </Heading>
  {#if !isAdmin}
    <Notice>Only an admin can add or try a model.</Notice>
  {:else if setup.value?.refusal}
    <Notice>{setup.value.refusal}</Notice>
  {/if}
  <Loaded resource={models} what="the models">
    {#snippet children(all)}
      {#each all.filter((model) => model.default || model.agent) as model (model.name)}
        {const trial = $derived(trials.get(model.name))}
        <ModelCard {model} {trial}>
          {#if isAdmin}
            <button class="button" disabled={trial === 'running'} onclick={() => tryOut(model)}>Try</button>
          {/if}
          {#if maySet && !model.agent}
            <button class="button" onclick={() => (rekeying = model.name)}>Change key</button>
            {#if model.saved}
              <button class="button" onclick={() => (removing = model)}>Remove {model.saved}</button>
            {/if}
          {/if}
        </ModelCard>
      {:else}
        <Empty title="No model yet">
          A provider's key and a model's name are enough. Until then, searches change programs by their syntax alone.
        </Empty>
      {/each}
      {#each all.filter((model) => !model.default && !model.agent) as { name, waiting } (name)}
        <p class="muted small">
          A search can also name <code>{name}</code>, and have a person or an agent answer its prompts. Waiting now: {waiting}.
        </p>
      {/each}
      <InstalledAgent models={all} />
    {/snippet}
  </Loaded>
</div>

{#if isAdding && setup.value}
  <AddModel
    providers={setup.value.providers}
    taken={models.value?.map(({ name }) => name) ?? []}
    {onsaved}
    onclose={() => (isAdding = false)}
  />
{/if}
{#if rekeying}<ChangeKey name={rekeying} {onsaved} onclose={() => (rekeying = undefined)} />{/if}
{#if removing}
  {const { name, saved } = $derived(removing)}
  <Dialog
    title="Remove this {saved}?"
    verb="Remove"
    danger
    onsubmit={() => forget(name)}
    onclose={() => (removing = undefined)}
  >
    <p>
      {saved === 'model'
        ? `The key of ${name} is deleted too. Searches that use it pause until it is added again.`
        : `${name} goes back to the key in the environment or in ramify.yaml.`}
    </p>
  </Dialog>
{/if}
