<script lang="ts">
  import { toasts } from '../lib/actions.svelte.ts';
  import Icon from '../ui/Icon.svelte';
  import IconButton from '../ui/IconButton.svelte';
</script>

<div class="toasts stack tight" role="status">
  {#each toasts.items as toast (toast)}
    <div class={['card toast', { bad: toast.failed }]}>
      <Icon name={toast.failed ? 'alert' : 'check'} />
      <p>{toast.text}</p>
      <IconButton icon="close" label="Dismiss" onclick={() => toasts.dismiss(toast)} />
    </div>
  {/each}
</div>

<style>
  .toasts {
    position: fixed;
    bottom: var(--gap);
    left: var(--gap);
    z-index: 30;
    max-width: min(460px, 100vw - 32px);
  }

  .toast {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 6px 6px 6px 14px;
    box-shadow: var(--shadow);
    font-size: var(--text-dense);
  }

  p {
    flex: 1;
    min-width: 0;
  }
</style>
