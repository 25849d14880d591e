import { get, withQuery } from './api.ts';
import { Resource, type Options } from './resource.svelte.ts';
import type { Page } from './types.ts';

/** The first pages of a list. Reading it again reads as many pages as are on show. */
export class List<Item> extends Resource<Page<Item>> {
  readonly #wanted: { pages: number };

  constructor(path: () => string | null, options: Omit<Options<Page<Item>>, 'load'> = {}) {
    const wanted = { pages: 1 };
    const load = async (at: string, signal: AbortSignal): Promise<Page<Item>> => {
      let list = await get<Page<Item>>(at, signal);
      for (let pages = 1; pages < wanted.pages && list.next !== null; pages++) {
        const { items, next } = await get<Page<Item>>(withQuery(at, { after: list.next }), signal);
        list = { items: [...list.items, ...items], next };
      }
      return list;
    };
    super(path, { ...options, load });
    this.#wanted = wanted;
  }

  more(): void {
    this.#wanted.pages++;
    this.refresh();
  }
}
