/* eslint-disable svelte/prefer-svelte-reactivity -- A folder is replaced whole, never changed in place. */
import { on } from 'svelte/events';
import { http } from '../lib/api.ts';
import { Kept } from '../lib/kept.svelte.ts';
import { problemPath } from '../lib/links.ts';
import { folderOf, MANIFEST, type Folder } from './folder.ts';
import { readSaved, save, type Saved } from './saved.ts';
import { STARTER } from './starter.ts';

const otherTabs = new BroadcastChannel('ramify.drafts');

/** The files in the editor. What the user has changed outlives a reload, and is the same in every tab. */
export class Draft {
  folder = $state.raw<Folder>(STARTER);
  /** For a folder without a manifest. */
  name = $state<string>();
  /** Counts the times that files changed other than by typing, so that the editor reads them again. */
  generation = $state(0);
  /** It holds work that the service does not have. */
  changed = $state(false);
  /** Whether that work would outlive the page. */
  storage = $state<'saving' | 'kept' | 'failed'>('kept');
  #saves = 0;

  /** Each starting point has a draft of its own. */
  constructor(private readonly origin: string) {
    $effect(() => on(otherTabs, 'message', (event) => (event as MessageEvent).data === origin && void this.restore()));
  }

  async restore(): Promise<void> {
    const saved = await readSaved(this.origin).catch(() => undefined);
    if (saved) this.#show(saved);
    this.changed = saved !== undefined;
    // Release 0.1.0 kept the text files in local storage.
    const old = new Kept<[string, string | null][]>(`draft.${this.origin}`, 'browser');
    if (saved || !old.value) return;
    await this.replace({ folder: new Map(old.value.flatMap(([path, text]) => (text === null ? [] : [[path, text]]))) });
    if (this.storage === 'kept') old.value = null;
  }

  /** Starts afresh, from files that are stored elsewhere. */
  start(folder: Folder): void {
    this.#show({ folder });
    if (this.changed) this.forget();
  }

  replace(files: Saved): Promise<void> {
    this.#show(files);
    return this.#save();
  }

  add(files: Folder): void {
    void this.replace({ folder: new Map([...this.folder, ...files]), name: this.name });
  }

  /** Writes a file, or removes it. */
  set(path: string, content: string | undefined): void {
    this.folder =
      content === undefined
        ? new Map([...this.folder].filter(([other]) => other !== path))
        : new Map([...this.folder, [path, content]]);
    void this.#save(this.changed && this.storage !== 'failed' ? path : undefined);
  }

  forget(): void {
    this.changed = false;
    void this.#write({ folder: new Map() });
  }

  #show({ folder, name }: Saved): void {
    [this.folder, this.name] = [folder, name];
    this.generation++;
  }

  #save(only?: string): Promise<void> {
    this.changed = true;
    return this.#write(this, only);
  }

  async #write(files: Saved, only?: string): Promise<void> {
    const turn = ++this.#saves;
    this.storage = 'saving';
    try {
      await save(this.origin, files, only);
      otherTabs.postMessage(this.origin);
      if (turn === this.#saves && this.storage === 'saving') this.storage = 'kept';
    } catch {
      this.storage = 'failed';
    }
  }
}

/** The files of a stored problem. A copy gets a name of its own, so that submitting it leaves the original alone. */
export async function filesOf(problem: string, version: string | null, copy: boolean): Promise<Folder> {
  const archive = await http.request('GET', problemPath(problem, '/archive'), { query: { version } });
  const { folder } = await folderOf([['problem.zip', await archive.blob()]]);
  const renamed = (text: string): string => text.replace(/^(name:\s*['"]?|\s*"name":\s*")/m, '$1my-');
  return new Map(
    [...folder].map(([path, content]) => [
      path,
      copy && MANIFEST.test(path) && typeof content === 'string' ? renamed(content) : content,
    ]),
  );
}

export function nameIn(folder: Folder): string | undefined {
  const [, manifest] = [...folder].find(([path]) => MANIFEST.test(path)) ?? [];
  return typeof manifest === 'string' ? /^(?:name:\s*['"]?|\s*"name":\s*")([\w.-]+)/m.exec(manifest)?.[1] : undefined;
}
