<script lang="ts">
  import type { Snippet } from 'svelte';
  import Scroller from './Scroller.svelte';

  interface Props {
    label: string;
    columns: string[];
    /** The columns that hold numbers, and so align right. */
    numbers?: string[];
    height?: string;
    children: Snippet;
  }

  const { label, columns, numbers = [], height, children }: Props = $props();
</script>

<Scroller {label} {height}>
  <table>
    <thead>
      <tr>
        {#each columns as column, index (index)}
          <th scope="col" class={{ number: numbers.includes(column) }}>{column}</th>
        {/each}
      </tr>
    </thead>
    <tbody>{@render children()}</tbody>
  </table>
</Scroller>
