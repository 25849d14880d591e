<script lang="ts">
  import Messages from '../candidate/Messages.svelte';
  import { post } from '../lib/api.ts';
  import { compact, dollars, listed, plural } from '../lib/format.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { sleep } from '../lib/stream.svelte.ts';
  import type { ComparisonPreview, Preview } from '../lib/types.ts';
  import Notice from '../ui/Notice.svelte';

  const { path, request }: { path: string; request: object } = $props();

  const preview = new Resource<Preview | ComparisonPreview>(() => JSON.stringify(request), {
    async load(body, signal) {
      // Wait for a pause in the typing.
      await sleep(300);
      signal.throwIfAborted();
      return post(path, JSON.parse(body));
    },
  });

  function amountsOf({ calls, tokens, usd }: Preview | ComparisonPreview): string[] {
    return [
      ...(calls === null ? [] : [plural(calls, 'call')]),
      ...(tokens === null ? [] : [`${compact(tokens)} tokens`]),
      ...(usd === null ? [] : [dollars(usd)]),
    ];
  }
</script>

<div class="stack tight" aria-live="polite">
  {#if preview.error}
    <p class="bad small">{preview.error}</p>
  {:else if !preview.value}
    <p class="muted small">Estimating the cost…</p>
  {:else}
    {const amounts = $derived(amountsOf(preview.value))}
    <p class="small">
      {#if amounts.length > 0}<strong>
          Expect about {listed(amounts)}{'searches' in preview.value ? ' in all' : ''}.
        </strong>{/if}
      <span class="muted">{preview.value.basis}</span>
    </p>
    {#each preview.value.warnings as warning (warning)}<Notice tone="warn">{warning}</Notice>{/each}
    {#if 'messages' in preview.value && preview.value.messages.length > 0}
      <details>
        <summary>The first prompt ({plural(preview.value.inputTokens, 'token')})</summary>
        <Messages messages={preview.value.messages} />
      </details>
    {/if}
  {/if}
</div>
