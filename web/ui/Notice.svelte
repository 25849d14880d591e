<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';

  interface Props {
    tone?: 'plain' | 'good' | 'warn' | 'bad';
    action?: Snippet;
    children: Snippet;
  }

  const { tone = 'plain', action, children }: Props = $props();
  const ICONS = { plain: 'info', good: 'check', warn: 'alert', bad: 'alert' } as const;
</script>

<div class="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
  <div class="message">
    <span class="icon"><Icon name={ICONS[tone]} /></span>
    <p>{@render children()}</p>
  </div>
  {@render action?.()}
</div>

<style>
  .notice {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px;
    padding: 8px 12px;
    border-radius: var(--radius-small);
    background: color-mix(in srgb, var(--ink) 5%, transparent);
    color: var(--muted);
    font-size: var(--text-dense);
  }

  .message {
    display: flex;
    flex: 1 1 240px;
    gap: 8px;
    min-width: 0;
  }

  .icon {
    display: flex;
    padding-top: 2px;
  }

  p {
    overflow-wrap: anywhere;
  }

  [data-tone='good'] {
    background: var(--accent-soft);
    color: var(--accent);
  }

  [data-tone='warn'] {
    background: var(--warn-soft);
    color: var(--warn);
  }

  [data-tone='bad'] {
    background: var(--bad-soft);
    color: var(--bad);

    p {
      white-space: pre-line;
    }
  }
</style>
