<script lang="ts">
  const { unit }: { unit: string | null } = $props();
</script>

{#if unit}<span class="muted small">{unit}</span>{/if}

<style>
  span {
    display: inline-block;
    font-weight: 400;
    line-height: 1.4;
    letter-spacing: 0;
    overflow-wrap: anywhere;
  }
</style>
