<script lang="ts">
  import Copy from './Copy.svelte';
  import Scroller from './Scroller.svelte';

  const { title, text, height = '420px' }: { title: string; text: string; height?: string } = $props();
</script>

<div>
  <div class="row apart">
    <h3>{title}</h3>
    <Copy {text} what={title.toLowerCase()} />
  </div>
  <Scroller label={title} {height}><pre>{text}</pre></Scroller>
</div>
