<script lang="ts">
  import { untrack } from 'svelte';
  import { Action, attempt, toasts } from '../lib/actions.svelte.ts';
  import { ApiError, post, withQuery, type Query } from '../lib/api.ts';
  import { listed } from '../lib/format.ts';
  import { problemPath } from '../lib/links.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { Checked, Submitted } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Heading from '../ui/Heading.svelte';
  import Icon from '../ui/Icon.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import { Draft, filesOf, nameIn } from './draft.svelte.ts';
  import Editor from './Editor.svelte';
  import FitFormula from './FitFormula.svelte';
  import { additionsIn, asData, asksModel, faultsIn, folderOf, formOf, type Folder } from './folder.ts';
  import Sources from './Sources.svelte';
  import { STARTER } from './starter.ts';
  import TestRun from './TestRun.svelte';

  interface Props {
    /** The stored problem to start from, as a copy or to make its next version. */
    source: string | null;
    version: string | null;
    copy: boolean;
  }

  const { source, version, copy }: Props = $props();
  const draft = new Draft(untrack(() => [copy ? 'from' : 'edit', source, version].join('.')));
  const isEdit = $derived(!copy && (nameIn(draft.folder) ?? draft.name ?? source) === source);
  const reading = new Action();
  const sending = new Action();
  let checked = $state.raw<Checked>();
  /** The files that the result on show is about. */
  let sent = $state.raw<Folder>();
  const stale = $derived(sent !== draft.folder);
  const faults = $derived(sending.error && sent && !stale ? faultsIn(sending.error, sent) : []);
  /** What would overwrite work of the user's, waiting for their word. */
  let question = $state.raw<{ title: string; text: string; verb: string; work: () => unknown }>();
  /** A CSV file that has just been added. */
  let table = $state.raw<[string, string | Blob]>();
  /** The dialog for it is open; `alone` where the draft holds nothing else of the user's. */
  let fitting = $state<'alone' | 'beside'>();

  async function reset(): Promise<void> {
    draft.start(source ? await filesOf(source, version, copy) : STARTER);
  }

  function overwrite(work: () => unknown, what = 'The files in the editor have'): void {
    const text = `${what} changes that are not stored anywhere else.`;
    if (draft.changed) question = { title: 'Discard your changes?', text, verb: 'Discard', work };
    else void reading.run(async () => work());
  }

  function add(files: Folder): void {
    const [first] = files;
    table = files.size === 1 && first && /\.[ct]sv$/i.test(first[0]) ? first : undefined;
    if (table && !source && !draft.changed) fitting = 'alone';
    const taken = [...files.keys()].filter((path) => draft.folder.has(path));
    if (taken.length > 0) overwrite(() => draft.add(files), `${listed(taken)} will be replaced, and may have`);
    else draft.add(files);
  }

  function take(files: Promise<[string, Blob][]>): void {
    attempt(async () => {
      const given = await folderOf(await files);
      const additions = additionsIn(given.folder);
      if (additions) add(additions);
      else overwrite(() => draft.replace(given));
    });
  }

  function addData(files: [string, Blob][]): void {
    attempt(async () => add(asData((await folderOf(files)).folder)));
  }

  function send<Reply>(path: string, query: Query = {}): Promise<Reply> {
    [checked, sent] = [undefined, draft.folder];
    return post<Reply>(withQuery(path, { name: draft.name, ...query }), formOf(draft.folder));
  }

  async function submit(ifTaken: 'refuse' | 'replace'): Promise<void> {
    try {
      const { name, version } = await send<Submitted>('/problems', { ifTaken });
      draft.forget();
      toasts.show(`${name} is stored, as version ${version}.`);
      route.go(problemPath(name));
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409 && ifTaken === 'refuse')) throw error;
      question = {
        title: 'Replace that problem?',
        text: `${error.message} These files would become its newest version. To keep both, cancel and change the name in problem.yaml.`,
        verb: 'Replace',
        work: () => void sending.run(() => submit('replace')),
      };
    }
  }

  void reading.run(async () => {
    await draft.restore();
    if (!draft.changed) await reset();
  });
</script>

<svelte:window onbeforeunload={(event) => draft.changed && draft.storage !== 'kept' && event.preventDefault()} />

<div class="stack">
  <Heading title={copy ? 'New problem' : `Edit ${source}`}>
    A description, a starting program (the seed), and an evaluator that scores programs.
    {#snippet actions()}
      {const disabled = $derived(sending.busy || reading.busy)}
      <button
        class="button"
        {disabled}
        onclick={() => sending.run(async () => (checked = await send<Checked>('/checks')))}
      >
        <Icon name="play" /> Test run
      </button>
      <button
        class="button primary"
        {disabled}
        onclick={() => sending.run(() => submit(isEdit ? 'replace' : 'refuse'))}
      >
        {isEdit ? 'Save a new version' : 'Create the problem'}
      </button>
    {/snippet}
  </Heading>
  <Sources template={copy ? (source ?? '') : null} onfiles={take} />
  {#if reading.error}<Notice tone="bad">{reading.error}</Notice>{/if}
  {#if draft.changed && draft.storage === 'failed'}
    <Notice tone="warn">
      This browser cannot keep your draft: its storage is full or switched off. Store the problem before you leave.
    </Notice>
  {/if}
  {#if table && draft.folder.has(table[0])}
    <Notice>
      Added {table[0]}. An evaluator reads it with <code>context.data.csv</code>.
      {#snippet action()}<button class="button" onclick={() => (fitting = 'beside')}>
          Fit a formula to it
        </button>{/snippet}
    </Notice>
  {/if}
  <div class="split">
    {#if reading.busy}
      <div class="card"><Loading label="Reading the files" height={480} /></div>
    {:else if !reading.error || draft.generation > 0 || draft.changed}
      <Editor {draft} {faults} ondata={addData} onreset={() => overwrite(reset)} />
    {/if}
    <TestRun busy={sending.busy} error={sending.error} {checked} {stale} asks={asksModel(draft.folder)} />
  </div>
</div>

{#if question}
  {const { title, text, verb, work } = $derived(question)}
  <Dialog {title} {verb} danger onsubmit={async () => work()} onclose={() => (question = undefined)}>
    <p>{text}</p>
  </Dialog>
{:else if fitting && table}
  <FitFormula {table} oncreated={() => fitting === 'alone' && draft.forget()} onclose={() => (fitting = undefined)} />
{/if}
