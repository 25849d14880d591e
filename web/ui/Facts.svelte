<script lang="ts">
  /** Pairs of a name and a value. Those without a value are left out. */
  const { facts }: { facts: [string, string | number | null | undefined | false][] } = $props();
</script>

<dl>
  {#each facts as [name, value], index (index)}
    {#if value || value === 0}
      <div>
        <dt class="muted">{name}</dt>
        <dd class="digits">{value}</dd>
      </div>
    {/if}
  {/each}
</dl>

<style>
  div {
    display: flex;
    justify-content: space-between;
    gap: var(--gap);
    padding: 5px 0;
    font-size: var(--text-dense);
    overflow-wrap: anywhere;
  }

  div + div {
    border-top: 1px solid var(--line);
  }

  dt {
    flex: none;
    max-width: 60%;
  }

  dd {
    text-align: right;
  }
</style>
