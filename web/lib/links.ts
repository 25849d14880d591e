import { withQuery } from './api.ts';
import type { Search } from './types.ts';

/** A problem's page. With `/api/v1` in front, it is the problem's route too; the same holds for a search. */
export function problemPath(name: string, rest = ''): string {
  return `/problems/${encodeURIComponent(name)}${rest}`;
}

export function searchPath(id: string, rest = ''): string {
  return `/searches/${encodeURIComponent(id)}${rest}`;
}

export function modelPath(name: string, rest = ''): string {
  return `/models/${encodeURIComponent(name)}${rest}`;
}

/** A candidate's id is the id of its search, a dash, and its number. */
export function numberOf(candidate: string): number {
  return Number(candidate.slice(candidate.lastIndexOf('-') + 1));
}

export function searchOf(candidate: string): string {
  return candidate.slice(0, candidate.lastIndexOf('-'));
}

export function candidateRoute(candidate: string, rest = ''): string {
  return `/candidates/${encodeURIComponent(candidate)}${rest}`;
}

export function candidatePage(candidate: string): string {
  return withQuery(searchPath(searchOf(candidate)), { candidate: numberOf(candidate) });
}

export function titleOf(search: Search): string {
  return search.label || `Search ${search.id}`;
}

/** A problem's author chooses its sources, so only web addresses become links. */
export function isWebAddress(text: string | undefined): text is string {
  return /^https?:\/\/\S+$/i.test(text ?? '');
}
