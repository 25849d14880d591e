<script lang="ts" module>
  import type { Message } from '../lib/types.ts';

  export function asText(messages: Message[]): string {
    return messages.map(({ content }) => content).join('\n\n');
  }
</script>

<script lang="ts">
  import TextBlock from '../ui/TextBlock.svelte';

  const { messages, height }: { messages: Message[]; height?: string } = $props();
  const TITLES = { system: 'System message', user: 'User message', assistant: 'Earlier reply' };
</script>

<div class="stack tight">
  {#each messages as { role, content }, index (index)}<TextBlock title={TITLES[role]} text={content} {height} />{/each}
</div>
