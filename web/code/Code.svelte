<script lang="ts">
  import { untrack } from 'svelte';
  import type { EditorOptions } from './editor.ts';

  interface Props extends Omit<EditorOptions, 'label'> {
    label?: string;
    height?: string;
    maxHeight?: string;
    fault?: { line: number; message: string } | null;
  }

  const { path, text, original, onchange, label, height, maxHeight, fault = null }: Props = $props();
  let mark = $state<(fault: Props['fault']) => void>();
  let unavailable = $state(false);

  // While the user types, the editor holds the text. Only another file makes a new editor.
  const shown = $derived(JSON.stringify([path, original, onchange ? null : text]));

  function editor(parent: HTMLElement): () => void {
    void shown;
    const options = untrack(() => ({ path, text, original, onchange, label: label ?? path }));
    let gone = false;
    let destroy = (): void => {};
    import('./editor.ts')
      .then(async ({ createEditor, markFault }) => {
        const view = await createEditor(options);
        if (gone) return view.destroy();
        destroy = () => view.destroy();
        parent.append(view.dom);
        mark = (at) => markFault(view, at ?? null);
      })
      .catch(() => (unavailable = true));
    return () => {
      gone = true;
      mark = undefined;
      destroy();
    };
  }

  $effect(() => mark?.(fault));
</script>

<div class="code" {@attach editor} style:height style:max-height={maxHeight}>
  {#if unavailable && !mark}
    <p class="bad small">The editor did not load. Reload the page to get it.</p>
    <pre>{text}</pre>
  {/if}
</div>

<style>
  .code {
    min-height: 38px;
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius-small);
    background: var(--surface);
  }

  .code:has(:global(:focus-visible)) {
    border-color: var(--accent);
  }

  p {
    padding: 8px 12px;
  }
</style>
