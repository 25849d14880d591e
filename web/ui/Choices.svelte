<script lang="ts" generics="Choice extends string">
  interface Props {
    label: string;
    choices: readonly Choice[];
    value: Choice;
    name?: (choice: Choice) => string;
    onchange: (choice: Choice) => void;
  }

  const { label, choices, value, name = (choice) => choice, onchange }: Props = $props();
</script>

<div role="group" aria-label={label}>
  {#each choices as choice (choice)}
    <button type="button" aria-pressed={choice === value} onclick={() => onchange(choice)}>{name(choice)}</button>
  {/each}
</div>

<style>
  div {
    display: inline-flex;
    flex-wrap: wrap;
    padding: 2px;
    border-radius: 7px;
    background: color-mix(in srgb, var(--ink) 6%, transparent);
  }

  button {
    padding: 3px 9px;
    border: 0;
    border-radius: 5px;
    background: none;
    color: var(--muted);
    font-size: var(--text-small);
    font-weight: 500;
  }

  [aria-pressed='true'] {
    background: var(--surface);
    box-shadow: 0 0 0 1px var(--line);
    color: var(--ink);
  }
</style>
