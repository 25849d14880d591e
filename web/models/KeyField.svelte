<script lang="ts">
  let { value = $bindable(), required }: { value: string; required: boolean } = $props();
</script>

<label class="field">
  API key{required ? '' : ' (optional)'}
  <input type="password" autocomplete="new-password" {required} bind:value />
</label>
<p class="muted small">
  The key is kept on the server, in a file that only its owner can read. It is never shown again.
</p>
