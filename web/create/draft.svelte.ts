/* eslint-disable svelte/prefer-svelte-reactivity -- A folder is replaced whole, never changed in place. */
import { http } from '../lib/api.ts';
import { Kept } from '../lib/kept.svelte.ts';
import { problemPath } from '../lib/links.ts';
import { folderOf, type Folder } from './folder.ts';
import { STARTER } from './starter.ts';

export const MANIFEST = /^problem\.(ya?ml|json)$/;

/** The files in the editor. What the user has changed outlives a reload, as far as it is text. */
export class Draft {
  folder = $state.raw<Folder>(STARTER);
  /** For a folder without a manifest. */
  name = $state<string>();
  /** Counts the times that all files were replaced, so that the editor starts afresh. */
  generation = $state(0);
  /** It holds work that exists nowhere else. */
  changed = $state(false);
  /** Files of a restored draft that could not be kept. */
  missing = $state.raw<string[]>([]);
  readonly #kept: Kept<[string, string | null][]>;

  /** Each starting point has a draft of its own. */
  constructor(origin: string) {
    this.#kept = new Kept(`draft.${origin}`, 'browser');
    const files = this.#kept.value;
    if (!files) return;
    this.folder = new Map(files.flatMap(([path, text]) => (text === null ? [] : [[path, text]])));
    this.missing = files.filter(([, text]) => text === null).map(([path]) => path);
    this.changed = true;
  }

  replace(folder: Folder, name?: string): void {
    [this.folder, this.name, this.missing] = [folder, name, []];
    this.generation++;
    this.forget();
  }

  /** Writes a file, or removes it. */
  set(path: string, content: string | Blob | undefined): void {
    this.folder =
      content === undefined
        ? new Map([...this.folder].filter(([other]) => other !== path))
        : new Map([...this.folder, [path, content]]);
    this.changed = true;
    this.missing = this.missing.filter((other) => other !== path);
    this.#kept.value = [
      ...[...this.folder].map(([file, text]): [string, string | null] => [
        file,
        typeof text === 'string' ? text : null,
      ]),
      ...this.missing.map((file): [string, null] => [file, null]),
    ];
  }

  forget(): void {
    this.#kept.value = null;
    this.changed = false;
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
