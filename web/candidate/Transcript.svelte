<script lang="ts">
  import type { Action } from '../lib/types.ts';
  import Scroller from '../ui/Scroller.svelte';

  const { actions }: { actions: Action[] } = $props();
  const VERBS = { message: 'Said', read: 'Read', run: 'Ran', edit: 'Changed', tool: 'Used', note: 'Ramify' };
</script>

{#if actions.length === 0}
  <p class="muted">The agent has reported nothing.</p>
{:else}
  <ol aria-label="Transcript">
    {#each actions as { kind, text, output }, index (index)}
      <li>
        <span class={['tag', { good: kind === 'edit', warn: kind === 'note' }]}>{VERBS[kind]}</span>
        <div class="stack tight">
          <p class={{ typed: kind !== 'message' && kind !== 'note' }}>{text.trim()}</p>
          {#if output}
            <details open={kind === 'run'}>
              <summary>Output</summary>
              <Scroller label="Output of step {index + 1}" height="200px"><pre>{output.trimEnd()}</pre></Scroller>
            </details>
          {/if}
        </div>
      </li>
    {/each}
  </ol>
{/if}

<style>
  ol {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 12px;
    margin: 0;
    padding: 0;
  }

  li {
    display: grid;
    grid-column: span 2;
    grid-template-columns: subgrid;
    align-items: baseline;
  }

  .tag {
    justify-content: center;
  }

  .stack {
    gap: 2px;
  }

  p {
    font-size: var(--text-dense);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }

  .typed {
    font-family: var(--mono);
    font-size: var(--text-small);
  }
</style>
