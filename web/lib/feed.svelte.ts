import { withQuery, type Query } from './api.ts';
import { List } from './list.svelte.ts';
import { connection, follow } from './stream.svelte.ts';
import type { Search } from './types.ts';

interface Listener {
  changed(search: Search): void;
  deleted?(id: string): void;
}
let listeners: Listener[] = [];

/** Tells every open view about a search that changed. */
export function announce(search: Search): void {
  for (const listener of listeners) listener.changed(search);
}

/** The one stream that keeps all lists and headers current. Call it from an effect. */
export function followService(): (() => void) | undefined {
  return follow({
    path: () => '/events',
    onopen: () => connection.openings++,
    onevent({ event, data }) {
      if (event === 'search') announce(JSON.parse(data));
      if (event === 'deleted') for (const listener of listeners) listener.deleted?.(JSON.parse(data).id);
    },
  });
}

export function onSearch(changed: Listener['changed'], deleted?: Listener['deleted']): void {
  const listener = { changed, deleted };
  $effect(() => {
    listeners = [...listeners, listener];
    return () => (listeners = listeners.filter((other) => other !== listener));
  });
}

type Filter = Partial<Record<'problem' | 'status', string | null>>;

function placed(searches: Search[], search: Search, { problem, status }: Filter): Search[] {
  const others = searches.filter(({ id }) => id !== search.id);
  if ((problem && search.problem !== problem) || (status && search.status !== status)) return others;
  return [search, ...others].sort((a, b) => b.createdAt.localeCompare(a.createdAt) || b.id.localeCompare(a.id));
}

/** The newest searches that pass a filter, kept current. A null filter reads nothing. */
export function liveSearches(filter: () => (Filter & Query) | null): List<Search> {
  const path = (): string | null => {
    const query = filter();
    return query && withQuery('/searches', query);
  };
  const list = new List<Search>(path, { watch: () => null, keep: true });
  onSearch(
    (search) => list.update((page) => ({ ...page, items: placed(page.items, search, filter() ?? {}) })),
    (id) => list.update((page) => ({ ...page, items: page.items.filter((search) => search.id !== id) })),
  );
  return list;
}

/** Changes whenever one of the searches ends or has a new best: the times when a leaderboard can change. */
export function standingOf(searches: List<Search>): string | undefined {
  return searches.value?.items.map(({ status, best }) => [status, best?.id, best?.score, best?.testScore]).join();
}
