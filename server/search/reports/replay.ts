import { FULL_STAGE, type Result } from '../../../worker/job.ts';
import { Unanswered } from '../../problems/ask/asking.ts';
import { jobFor } from '../../problems/job.ts';
import { programAfter, replyScope } from '../../problems/program.ts';
import { programHash } from '../../programs/program.ts';
import { readReply } from '../../programs/replies/read.ts';
import type { CandidateRow } from '../../store/schema.ts';
import type { Store } from '../../store/store.ts';
import type { RunInputs } from '../engine/run.ts';

/** A score that does not repeat may differ by this many standard deviations of the seed's. */
const NOISE_ALLOWED = 6;

export interface Replayed {
  rebuilt: boolean;
  scored: boolean;
  differences: string[];
}

/** Reads the stored reply again, and says how the result differs from the stored program. */
async function rebuild(
  { search, call, base, block, program }: CandidateRow,
  store: Store,
  { problem }: RunInputs,
): Promise<string[]> {
  const stored = await store.history.call(search, call ?? -1);
  if (!stored || stored.reply === null || !base) return ['Its reply is missing.'];
  const options = { ...replyScope(problem), block: block ?? undefined };
  const parent = await store.history.program(base);
  const reading = stored.error
    ? undefined
    : stored.turn
      ? programAfter(problem, parent, stored.turn.changes)
      : readReply(stored.reply, parent, options);
  const rebuilt = reading && 'program' in reading ? programHash(reading.program) : null;
  if (rebuilt === program) return [];
  if (rebuilt === null) return ['Its reply no longer gives a program.'];
  return [program === null ? 'Its reply now gives a program.' : 'Its reply now gives another program.'];
}

function compare(stored: Result, fresh: Result, tolerance: number): string[] {
  if (stored.score === null || fresh.score === null) {
    return stored.status === fresh.status ? [] : [`It was ${stored.status}, and is now ${fresh.status}.`];
  }
  return Math.abs(stored.score - fresh.score) <= tolerance
    ? []
    : [`It scored ${stored.score}, and now scores ${fresh.score}.`];
}

async function rescore(
  candidate: CandidateRow,
  store: Store,
  { problem, scorer, asking, noise }: RunInputs,
  signal: AbortSignal,
): Promise<string[]> {
  const { history, problems } = store;
  const { stage, seed, result } = await history.evaluation(candidate.evaluation ?? '');
  const check = (await problems.byHash(problem.hash))?.check;
  const tolerance = check && !check.repeatable ? NOISE_ALLOWED * check.spread : 0;
  const job = jobFor(problem, await history.program(candidate.program ?? ''), { stage, seed });
  const fresh = await (asking?.replaying(result.asked) ?? scorer)
    .score(job, { lane: 'replay', signal })
    .catch((error: unknown) => {
      if (!(error instanceof Unanswered)) throw error;
    });
  if (!fresh) return ['Its evaluator now asks a question that has no stored answer.'];
  const isReported = stage === FULL_STAGE && !noise && candidate.score !== result.score;
  return [
    ...compare(result, fresh, tolerance),
    ...(isReported ? [`Its score ${candidate.score} is not that of its evaluation.`] : []),
  ];
}

/** Verifies one candidate without a model. */
export async function replay(
  candidate: CandidateRow,
  store: Store,
  inputs: RunInputs,
  signal: AbortSignal,
): Promise<Replayed> {
  const rebuilt = candidate.call !== null;
  const scored = candidate.evaluation !== null && inputs.problem.harness.runtime !== 'external';
  const differences = await Promise.all([
    rebuilt ? rebuild(candidate, store, inputs) : [],
    scored ? rescore(candidate, store, inputs, signal) : [],
  ]);
  return { rebuilt, scored, differences: differences.flat() };
}
