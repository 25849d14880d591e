<script lang="ts" module>
  const TONES = new Map([
    ...['running', 'scored', 'answered'].map((status) => [status, 'good'] as const),
    ...['paused', 'invalid', 'unusable'].map((status) => [status, 'warn'] as const),
    ...['failed', 'error', 'timeout', 'out-of-memory'].map((status) => [status, 'bad'] as const),
  ]);

  /** For the status of a search, a candidate or a call. One that is not known yet is plain. */
  export function toneOf(status: string): 'good' | 'warn' | 'bad' | 'plain' {
    return TONES.get(status) ?? 'plain';
  }
</script>

<script lang="ts">
  const { status }: { status: string } = $props();
</script>

<span class={['tag', toneOf(status), { running: status === 'running' }]}>{status}</span>

<style>
  .running::before {
    width: 6px;
    height: 6px;
    border-radius: 50%;
    background: currentColor;
    content: '';
  }
</style>
