import { signed } from '../../search/history/candidate.ts';
import { progressOf } from '../../search/reports/progress.ts';
import { figure } from '../../search/prompt/sections.ts';
import type { EventRow } from '../../store/schema.ts';
import type { SearchListing } from '../../store/searches.ts';
import { candidateId, type Standing } from '../../store/values.ts';
import type { HistoryEntry, Search } from '../schemas/searches.ts';

const NO_MODEL = 'No model is in use: programs are changed by operators on their syntax tree, which costs nothing.';

/** The gap is widening when less than this share of the gain on the train split shows on the held-out one. */
const CARRIED_OVER = 0.5;

function gap({ search: { first, best }, problem: { manifest } }: SearchListing): Search['gap'] {
  if (!first || !best || first.testScore === null || best.number === first.number) return null;
  if (best.testScore === null && best.isUntested) return null;
  if (best.testScore === null)
    return { widening: true, message: 'The best program has no score on the held-out split: it fails there.' };
  const train = signed(best.score - first.score, manifest.direction);
  const test = signed(best.testScore - first.testScore, manifest.direction);
  const widening = train > 0 && test < CARRIED_OVER * train;
  const [onTrain, onTest] = [train, Math.abs(test)].map((gain) => figure(Number(gain.toPrecision(4))));
  const onHeldOut = test < 0 ? `but is ${onTest} worse than the seed` : `and ${onTest}`;
  const gains = `The best gains ${onTrain} over the seed on the train split, ${onHeldOut} on the held-out one.`;
  return {
    widening,
    message: widening ? `${gains} It may be fitting the train cases: give the evaluator more of them.` : gains,
  };
}

function bestView(search: string, { number, score, interval, measurements, testScore }: Standing): Search['best'] {
  return { id: candidateId(search, number), score, interval, measurements, testScore };
}

function leaderView({ id, best }: SearchListing['search']): Search['leader'] {
  if (!best?.leader) return null;
  const { number, score } = best.leader;
  const message = `Candidate ${number} scored ${figure(score)} and may be the best, but no evaluations were left to confirm that on this noisy problem. Resume with more to settle it.`;
  return { id: candidateId(id, number), score, message };
}

export function searchView(listing: SearchListing): Search {
  const { search, problem } = listing;
  const {
    id,
    label,
    status,
    reason,
    fault,
    strategy,
    settings,
    models,
    concurrency,
    seed,
    budget,
    comparison,
    forkedFrom,
  } = search;
  const { models: _byModel, operators: _byOperator, failing, ...usage } = search.usage;
  return {
    id,
    label,
    problem: problem.name,
    version: problem.version,
    direction: problem.manifest.direction,
    unit: problem.manifest.unit ?? null,
    status,
    reason,
    fault,
    notice: models.length === 0 ? NO_MODEL : null,
    failing:
      status === 'running' && failing && failing.calls > 1
        ? `Calls to a model keep failing, and are being tried again. ${failing.error}`
        : null,
    strategy,
    settings,
    models,
    concurrency,
    seed,
    budget,
    seedScore: search.first?.score ?? null,
    seedTestScore: search.first?.testScore ?? null,
    best: search.best && bestView(id, search.best),
    leader: leaderView(search),
    progress: progressOf(listing),
    gap: gap(listing),
    counts: search.counts,
    usage,
    comparison,
    forkedFrom,
    createdAt: search.createdAt.toISOString(),
  };
}

/** Its data, with the number of a candidate turned into its id. */
export function historyEntry({ search, sequence, type, data, createdAt }: EventRow): HistoryEntry {
  const named =
    typeof data?.candidate === 'number' ? { ...data, candidate: candidateId(search, data.candidate) } : data;
  return { sequence, type, data: named ?? {}, createdAt: createdAt.toISOString() };
}
