<script lang="ts">
  import { post } from '../lib/api.ts';
  import { modelPath } from '../lib/links.ts';
  import type { ModelSummary } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import KeyField from './KeyField.svelte';

  interface Props {
    name: string;
    onsaved: (model: ModelSummary) => void;
    onclose: () => void;
  }

  const { name, onsaved, onclose }: Props = $props();
  let apiKey = $state('');
</script>

<Dialog
  title="Change the key of {name}"
  verb="Save and try"
  onsubmit={() => post<ModelSummary>(modelPath(name, '/key'), { apiKey }).then(onsaved)}
  {onclose}
>
  <KeyField bind:value={apiKey} required />
  <p class="muted small">Running searches use it from their next call. A search that has paused needs to be resumed.</p>
</Dialog>
