<script lang="ts">
  const { unit }: { unit: string | null } = $props();
</script>

{#if unit}<span class="muted small">{unit}</span>{/if}

<style>
  span {
    font-weight: 400;
    letter-spacing: 0;
    overflow-wrap: anywhere;
  }
</style>
