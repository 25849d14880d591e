<script lang="ts">
  /** Running text, in which backticks mark code. */
  const { text }: { text: string } = $props();
</script>

{#each text.split(/`([^`]+)`/) as part, at (at)}{#if at % 2}<code>{part}</code>{:else}{part}{/if}{/each}
