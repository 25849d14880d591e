<script lang="ts">
  const { label = 'Loading', height = 160 }: { label?: string; height?: number } = $props();
</script>

<div role="status" class="muted small" style:min-height="{height}px">{label}…</div>

<style>
  div {
    display: flex;
    align-items: center;
    justify-content: center;
    gap: 8px;
    /* A quick answer shows no flash. */
    animation: appear 0s 0.25s backwards;
  }

  div::before {
    width: 14px;
    height: 14px;
    border: 2px solid var(--line);
    border-top-color: var(--accent);
    border-radius: 50%;
    animation: turn 0.8s linear infinite;
    content: '';
  }

  @keyframes appear {
    from {
      visibility: hidden;
    }
  }

  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
</style>
