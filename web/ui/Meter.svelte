<script lang="ts">
  const { share, tone = 'good' }: { share: number; tone?: 'good' | 'warn' | 'bad' | 'plain' } = $props();
</script>

<!-- The number always stands beside it, in words. -->
<span class="track" aria-hidden="true">
  <span data-tone={tone} style:width={share > 0 ? `max(3px, ${100 * Math.min(1, share)}%)` : 0}></span>
</span>

<style>
  span {
    display: block;
    height: 5px;
    border-radius: 3px;
  }

  .track {
    min-width: 48px;
    background: color-mix(in srgb, var(--ink) 8%, transparent);
  }

  [data-tone='good'] {
    background: var(--accent);
  }

  [data-tone='warn'] {
    background: var(--champion);
  }

  [data-tone='bad'] {
    background: var(--bad);
  }

  [data-tone='plain'] {
    background: color-mix(in srgb, var(--muted) 70%, transparent);
  }
</style>
