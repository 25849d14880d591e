/** The shapes of values that rows hold. */
import type { Result } from '../../worker/job.ts';

export type SearchStatus = 'running' | 'paused' | 'completed' | 'stopped' | 'failed';

export type CandidateStatus = Result['status'] | 'pending' | 'duplicate' | 'screened' | 'unusable';

export interface Block {
  path: string;
  index: number;
}

/** What it took to make and score one candidate. */
export interface Cost {
  tokens: number;
  usd: number | null;
  /** Time in calls and in evaluations. */
  seconds: number;
  /** Of that, the seconds of the call that wrote it, and of its own full evaluation. Release 0.1.0 stored neither. */
  call?: number;
  evaluation?: number;
}

/** What a search has used of its budget. Dollars are null once a model without a price has been used. */
export interface Spent {
  candidates: number;
  /** Not in candidates of release 0.1.0. */
  calls?: number;
  evaluations: number;
  tokens: number;
  usd: number | null;
  seconds: number;
}

export interface Account {
  name: string;
  calls: number;
  tokens: number;
  usd: number | null;
}

export interface SearchUsage extends Spent {
  calls: number;
  estimatedCalls: number;
  /** The latest calls, where they have all failed. */
  failing?: { calls: number; error: string };
  models: Account[];
  operators: Account[];
  /** The evaluator's calls. They are in the totals, and in neither list. */
  ask?: Omit<Account, 'name'>;
}

/** A champion's scores. */
export interface Standing {
  number: number;
  score: number;
  interval: [number, number] | null;
  measurements: number;
  testScore: number | null;
  /** The candidates that the search had made when it became the best. */
  since?: number;
  /** Its run on the held-out split is still to come. */
  isUntested?: boolean;
  /** A candidate that may be better, but that the budget left no evaluations to confirm. */
  leader?: { number: number; score: number };
}

export function candidateId(search: string, number: number): string {
  return `${search}-${number}`;
}

export function parseCandidateId(id: string): { search: string; number: number } | undefined {
  const [, search, number] = /^(\w+)-(\d{1,9})$/.exec(id) ?? [];
  return search ? { search, number: Number(number) } : undefined;
}
