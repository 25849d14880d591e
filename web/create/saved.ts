/** Drafts in IndexedDB, which takes large and binary files. Each file is a record, so an edit writes only that one. */
import { createStore, promisifyRequest } from 'idb-keyval';
import type { Folder } from './folder.ts';

interface SavedFile {
  path: string;
  content: string | Blob;
  name: string | undefined;
}

export interface Saved {
  folder: Folder;
  /** For a folder without a manifest. */
  name?: string;
}

const drafts = createStore('ramify', 'drafts');

/** An array sorts after every string. */
const filesIn = (origin: string): IDBKeyRange => IDBKeyRange.bound([origin], [origin, []]);

export async function readSaved(origin: string): Promise<Saved | undefined> {
  const files = await drafts('readonly', (store) => promisifyRequest<SavedFile[]>(store.getAll(filesIn(origin))));
  return files[0] && { folder: new Map(files.map(({ path, content }) => [path, content])), name: files[0].name };
}

/** Writes or removes one file of a draft, or without `only` replaces them all. */
export function save(origin: string, { folder, name }: Saved, only?: string): Promise<void> {
  return drafts('readwrite', (store) => {
    store.delete(only === undefined ? filesIn(origin) : [origin, only]);
    for (const [path, content] of folder) {
      if (path === (only ?? path)) store.put({ path, content, name } satisfies SavedFile, [origin, path]);
    }
    return promisifyRequest(store.transaction);
  });
}
