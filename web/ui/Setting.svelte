<script lang="ts">
  import { settingInWords } from '../lib/glossary.ts';

  const { key }: { key: string } = $props();
</script>

<th scope="row" class="wrap">
  {settingInWords(key)}
  <div class="muted small">{key}</div>
</th>
