import { post } from '../../lib/api.ts';
import { announce } from '../../lib/feed.svelte.ts';
import { searchPath } from '../../lib/links.ts';
import type { Search } from '../../lib/types.ts';

type Command = 'pause' | 'resume' | 'stop' | 'guidance' | 'exclude' | 'include';

export async function steer(id: string, command: Command, body?: object): Promise<void> {
  announce(await post<Search>(searchPath(id, `/${command}`), body));
}

/** It has not ended. */
export function isOpen({ status }: Search): boolean {
  return status === 'running' || status === 'paused';
}
