<script lang="ts">
  import type { Snippet } from 'svelte';
  import IconButton from './IconButton.svelte';

  const { label, children }: { label: string; children: Snippet } = $props();
  const id = $props.id();
  let anchor: HTMLElement;
  let menu: HTMLElement;
  let place = $state({ top: 0, right: 0 });
  const WIDTH = 250;

  function position(): void {
    const { bottom, right } = anchor.getBoundingClientRect();
    place = { top: bottom + scrollY + 4, right: Math.max(WIDTH + 8, right) };
  }
</script>

<svelte:window onresize={position} />

<span bind:this={anchor}><IconButton icon="more" {label} class="button" popovertarget={id} /></span>
<div
  bind:this={menu}
  {id}
  popover="auto"
  role="presentation"
  class="card"
  style:top="{place.top}px"
  style:left="{place.right - WIDTH}px"
  style:width="{WIDTH}px"
  onbeforetoggle={position}
  onclick={() => menu.hidePopover()}
>
  {@render children()}
</div>

<style>
  span {
    display: flex;
  }

  div {
    position: absolute;
    margin: 0;
    padding: 4px;
    box-shadow: var(--shadow);

    :global(:is(a, button)) {
      display: flex;
      align-items: center;
      gap: 8px;
      width: 100%;
      padding: 7px 10px;
      border: 0;
      border-radius: var(--radius-small);
      background: none;
      color: var(--ink);
      font-size: var(--text-dense);
      text-decoration: none;
    }

    :global(:is(a, button):hover) {
      background: var(--sunken);
    }

    :global(button.bad) {
      color: var(--bad);
    }
  }
</style>
