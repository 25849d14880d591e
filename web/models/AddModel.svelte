<script lang="ts">
  import { post } from '../lib/api.ts';
  import type { ModelRequest, ModelSetup, ModelSummary } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Notice from '../ui/Notice.svelte';
  import KeyField from './KeyField.svelte';

  interface Props {
    providers: ModelSetup['providers'];
    taken: string[];
    onsaved: (model: ModelSummary) => void;
    onclose: () => void;
  }

  const { providers, taken, onsaved, onclose }: Props = $props();
  let provider = $state<ModelRequest['provider'] | null>('openai');
  let baseUrl = $state('');
  let apiKey = $state('');
  let model = $state('');
  let name = $state('');
  let usesResponses = $state(false);
  let input = $state<number | null>(null);
  let output = $state<number | null>(null);
  let contextTokens = $state<number | null>(null);
  const preset = $derived(providers.find(({ name }) => name === provider));
  const isHosted = $derived(preset?.needsKey ?? false);
  const hasPrice = $derived(input !== null || output !== null);

  async function save(): Promise<void> {
    const request: ModelRequest = {
      provider: provider ?? undefined,
      baseUrl: (!isHosted && baseUrl) || undefined,
      apiKey: apiKey || undefined,
      model,
      name: name.trim() || undefined,
      api: usesResponses ? 'responses' : 'chat',
      prices: input !== null && output !== null ? { input, output } : undefined,
      contextTokens: contextTokens ?? undefined,
    };
    onsaved(await post<ModelSummary>('/models', request));
  }
</script>

<Dialog title="Add a model" verb="Save and try" onsubmit={save} {onclose}>
  <label class="field">
    Provider
    <select bind:value={provider}>
      {#each providers as { name, label } (name)}<option value={name}>{label}</option>{/each}
      <option value={null}>Azure, or another OpenAI-compatible server</option>
    </select>
  </label>
  {#if !isHosted}
    <label class="field">
      Base URL
      <input
        type="url"
        required={!preset}
        placeholder={preset?.baseUrl ?? 'https://RESOURCE.openai.azure.com/openai/v1'}
        bind:value={baseUrl}
      />
    </label>
  {/if}
  <KeyField bind:value={apiKey} required={isHosted} />
  <label class="field">
    Model
    <input
      required
      spellcheck="false"
      placeholder={preset?.example && `Such as ${preset.example}`}
      bind:value={model}
    />
  </label>
  {#if taken.includes(name.trim() || model.trim())}
    <Notice tone="warn">A model has this name already. To keep both, give this one another name below.</Notice>
  {/if}
  <details>
    <summary>Name, prices and context size</summary>
    <div class="stack">
      <p class="muted small">
        Ramify knows the prices and context sizes of most hosted models. These override them. Prices are dollars for a
        million tokens.
      </p>
      <div class="fields">
        <label class="field">
          Input price <input type="number" min="0" step="any" required={hasPrice} bind:value={input} />
        </label>
        <label class="field">
          Output price <input type="number" min="0" step="any" required={hasPrice} bind:value={output} />
        </label>
        <label class="field">Context, in tokens <input type="number" min="1" bind:value={contextTokens} /></label>
        <label class="field">Name in Ramify <input placeholder={model} bind:value={name} /></label>
      </div>
      <label class="check"><input type="checkbox" bind:checked={usesResponses} /> Use the Responses API</label>
    </div>
  </details>
</Dialog>
