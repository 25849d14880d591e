<script lang="ts">
  import { count, dollars, duration } from '../lib/format.ts';
  import type { CallDetail } from '../lib/types.ts';
  import Facts from '../ui/Facts.svelte';
  import Notice from '../ui/Notice.svelte';
  import TextBlock from '../ui/TextBlock.svelte';
  import Messages from './Messages.svelte';

  const { call }: { call: CallDetail } = $props();
</script>

<div class="stack tight">
  <Facts
    facts={[
      ['Model', call.model],
      ['Purpose', call.purpose],
      [
        'Tokens',
        `${count(call.inputTokens)} in, ${count(call.outputTokens)} out${call.estimated ? ' (estimated)' : ''}`,
      ],
      ['Cost', dollars(call.usd)],
      ['Took', call.status === 'pending' ? 'no answer yet' : duration(call.milliseconds / 1000)],
    ]}
  />
  {#if call.error}<Notice tone="bad">{call.error}</Notice>{/if}
  <Messages messages={call.messages} />
  {#if call.reasoning}<TextBlock title="Reasoning" text={call.reasoning} />{/if}
  {#if call.reply !== null}<TextBlock title="Reply" text={call.reply} />{/if}
</div>
