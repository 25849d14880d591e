import { numberOf } from '../lib/links.ts';
import { route } from '../lib/route.svelte.ts';

/** The number of the candidate that is open beside the search. */
export function selected(): number | null {
  const number = route.param('candidate') ?? '';
  return /^\d+$/.test(number) ? Number(number) : null;
}

/** The address of this page with another candidate open, given by number or id; null closes it. */
export function selecting(candidate: number | string | null): string {
  const number = typeof candidate === 'string' ? numberOf(candidate) : candidate;
  return route.with({ candidate: number, against: null, call: null, ...(number === null && { pane: null }) });
}

export function select(candidate: number | string | null): void {
  route.go(selecting(candidate));
}
