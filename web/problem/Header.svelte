<script lang="ts">
  import { onMount } from 'svelte';
  import { toasts } from '../lib/actions.svelte.ts';
  import { API, remove, withQuery } from '../lib/api.ts';
  import { duration } from '../lib/format.ts';
  import { problemPath } from '../lib/links.ts';
  import { route } from '../lib/route.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { ProblemDetail } from '../lib/types.ts';
  import StartComparison from '../start/StartComparison.svelte';
  import StartSearch from '../start/StartSearch.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import Heading from '../ui/Heading.svelte';
  import Icon from '../ui/Icon.svelte';
  import Menu from '../ui/Menu.svelte';
  import Notice from '../ui/Notice.svelte';
  import TryProgram from './TryProgram.svelte';

  const { problem }: { problem: ProblemDetail } = $props();
  const { name, version, manifest } = $derived(problem);
  const newest = $derived(Math.max(...problem.versions.map((entry) => entry.version)));
  let dialog = $state<'start' | 'compare' | 'try' | 'delete' | undefined>(
    visitor.mayAct && route.param('start') ? 'start' : undefined,
  );

  const onclose = (): void => (dialog = undefined);
  // Coming back to the page must not open the dialog again.
  onMount(() => route.set({ start: null }));

  async function discard(): Promise<void> {
    await remove(problemPath(name));
    toasts.show(`Deleted ${name}.`);
    route.go('/');
  }
</script>

<Heading title={name}>
  {problem.direction === 'maximize' ? 'Higher' : 'Lower'} is better · an evaluation may take
  {duration(manifest.limits.seconds)} and {manifest.limits.memoryMb} MB · {problem.runtime} runtime
  {#snippet badges()}
    <span class="tag">v{version}</span>
    {#if problem.builtin}<span class="tag">built in</span>{/if}
    {#if !problem.tamperProof && problem.runtime !== 'external'}
      <span class="tag warn">a program can reach its evaluator</span>
    {/if}
  {/snippet}
  {#snippet actions()}
    {#if visitor.mayAct}
      <button class="button primary" onclick={() => (dialog = 'start')}><Icon name="play" /> Start a search</button>
      <button class="button" onclick={() => (dialog = 'compare')}><Icon name="compare" /> Compare strategies</button>
      <button class="button" onclick={() => (dialog = 'try')}><Icon name="check" /> Score a program</button>
      <a class="button" href={withQuery('/new', { [problem.builtin ? 'from' : 'edit']: name, version })}>
        <Icon name="edit" />
        {problem.builtin ? 'Edit a copy' : 'Edit'}
      </a>
      <Menu label="More for this problem">
        <a href={withQuery('/new', { from: name, version })}><Icon name="copy" /> Use as a template</a>
        <a href={withQuery(API + problemPath(name, '/archive'), { version })} download>
          <Icon name="download" /> Download as a zip
        </a>
        {#if !problem.builtin && visitor.session?.role === 'admin'}
          <button class="bad" onclick={() => (dialog = 'delete')}><Icon name="trash" /> Delete the problem</button>
        {/if}
      </Menu>
    {/if}
  {/snippet}
</Heading>

{#if version < newest}
  <Notice tone="warn">
    This is an earlier version. <a href={route.with({ version: null })}>See version {newest}</a>.
  </Notice>
{/if}

{#if dialog === 'start'}
  <StartSearch {problem} {onclose} />
{:else if dialog === 'compare'}
  <StartComparison {problem} {onclose} />
{:else if dialog === 'try'}
  <TryProgram {problem} {onclose} />
{:else if dialog === 'delete'}
  <Dialog title="Delete {name}?" verb="Delete" danger onsubmit={discard} {onclose}>
    <p>Every version goes, with its searches and their programs. This cannot be undone.</p>
  </Dialog>
{/if}
