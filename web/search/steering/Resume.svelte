<script lang="ts">
  import { untrack } from 'svelte';
  import { costOf, usesOf } from '../../lib/budget.ts';
  import type { Budget, Search } from '../../lib/types.ts';
  import BudgetFields from '../../start/BudgetFields.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import { steer } from './steer.ts';

  const { search, onclose }: { search: Search; onclose: () => void } = $props();

  /** Offers as much again of whatever has run out. */
  function raised(): Budget {
    const spent = usesOf(search).filter(({ share }) => share >= 1);
    return { ...search.budget, ...Object.fromEntries(spent.map(({ limit, allowed }) => [limit, 2 * allowed])) };
  }

  let budget = $state.raw(untrack(raised));
</script>

<Dialog title="Go on with a new budget" verb="Resume" onsubmit={() => steer(search.id, 'resume', { budget })} {onclose}>
  <p>The limits are totals, and count what is used already: {costOf(search.usage)}.</p>
  <BudgetFields bind:budget standing={search.budget} subject="The search ends" />
</Dialog>
