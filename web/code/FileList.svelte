<script lang="ts">
  import { bytes } from '../lib/format.ts';

  interface Props {
    files: { path: string; bytes?: number }[];
    current: string | undefined;
    onselect: (path: string) => void;
  }

  const { files, current, onselect }: Props = $props();
</script>

<ul aria-label="Files">
  {#each files as file (file.path)}
    <li>
      <button type="button" aria-current={file.path === current || undefined} onclick={() => onselect(file.path)}>
        <span class="one-line" title={file.path}>{file.path}</span>
        {#if file.bytes !== undefined}<small class="muted">{bytes(file.bytes)}</small>{/if}
      </button>
    </li>
  {/each}
</ul>

<style>
  ul {
    max-height: 50dvh;
    overflow: auto;
  }

  button {
    display: flex;
    justify-content: space-between;
    gap: 8px;
    width: 100%;
    padding: 5px 8px;
    border: 0;
    border-radius: var(--radius-small);
    outline-offset: -2px;
    background: none;
    font-size: var(--text-dense);
  }

  button:hover {
    background: var(--sunken);
  }

  button[aria-current] {
    background: var(--accent-soft);
    color: var(--accent);
    font-weight: 500;
  }

  small {
    flex: none;
    font-size: var(--text-small);
    font-weight: 400;
  }
</style>
