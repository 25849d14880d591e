/** A search's result as one page. It holds no feedback, logs, metrics or commands: any of them may quote the evaluator. */
import { readFile } from 'node:fs/promises';
import Mustache from 'mustache';
import { assetUrl } from '../../../worker/launch.ts';
import { improvingSteps, isRealGain } from '../../problems/gain.ts';
import { each } from '../../problems/repository.ts';
import { changesBetween } from '../../programs/patch.ts';
import type { HistoryStore } from '../../store/history.ts';
import type { CandidateRow } from '../../store/schema.ts';
import type { SearchListing } from '../../store/searches.ts';
import { VERSION } from '../../version.ts';
import { searchView } from './searches.ts';

const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'place' };

function scoreView(score: number | null, interval: [number, number] | null | undefined, runs = 1): object {
  if (interval && interval[0] === interval[1]) return { score, interval: 'exact' };
  const figure = (value: number): number => Number(value.toPrecision(interval ? 4 : 10));
  return {
    score: score === null ? 'none' : figure(score),
    interval: interval && `${interval.map(figure).join(' to ')}${runs > 1 ? `, over ${runs} evaluations` : ''}`,
  };
}

function verdictOn(seed: CandidateRow, best: CandidateRow, { problem }: SearchListing): string {
  if (best === seed) return 'Nothing better than the seed was found.';
  if (!isRealGain(seed, best, problem.manifest)) return 'The best does not differ from the seed by more than noise.';
  return each(problem.manifest.repository?.time).length > 0
    ? `The best runs ${best.score?.toPrecision(3)} times as fast as the starting point.`
    : `The score went from ${Number(seed.score?.toPrecision(6))} to ${Number(best.score?.toPrecision(6))}.`;
}

/** `ancestry` runs from a starting program to the best. */
export async function report(history: HistoryStore, listing: SearchListing, ancestry: CandidateRow[]): Promise<string> {
  const search = searchView(listing);
  const { description, direction, heldOut, repository } = listing.problem.manifest;
  const [root, best] = [ancestry[0], ancestry.at(-1)] as [CandidateRow, CandidateRow];
  const seed = root.number === 0 ? root : ((await history.candidate(search.id, 0)) ?? root);
  const [before, after] = await Promise.all([history.program(seed.program ?? ''), history.program(best.program ?? '')]);
  const tested = ({ number, testScore }: CandidateRow): Promise<object> =>
    history.heldOut(search.id, number).then((row) => scoreView(testScore, row?.result.interval));
  const trained = [seed, best].map(({ score, interval, measurements }) => scoreView(score, interval, measurements));
  const { usd, seconds } = search.usage;
  return Mustache.render(await readFile(assetUrl('server/api/views/report.mustache'), 'utf8'), {
    ...search,
    description,
    release: VERSION,
    date: search.createdAt.slice(0, 10),
    verdict: verdictOn(seed, best, listing),
    better: direction === 'maximize' ? 'Higher' : 'Lower',
    splits: [
      { name: 'Train', sides: trained },
      ...(heldOut ? [{ name: 'Held out', sides: await Promise.all([seed, best].map(tested)) }] : []),
    ],
    warnings: [
      search.gap?.widening && search.gap.message,
      !heldOut && 'Nothing was held out, so the gain may not carry over to other inputs.',
      each(repository?.time).length === 1 && 'Only one workload was timed. Others may have become slower.',
    ].filter(Boolean),
    steps: improvingSteps(root === seed ? ancestry : [seed, ...ancestry]).map((step) => ({
      ideas: step.map(({ idea, operator }) => idea ?? `(${operator})`),
      ...scoreView(step.at(-1)?.score ?? null, step.at(-1)?.interval),
    })),
    hasChanges: best !== seed,
    changes: changesBetween(before, after).map(({ lines, ...file }) => ({
      ...file,
      lines: lines.map((text) => ({ text, kind: LINE_KINDS[text.charAt(0)] ?? 'same' })),
    })),
    models: search.models.join(', ') || 'none',
    cost: usd === null ? 'price unknown' : `$${usd.toFixed(usd < 1 ? 4 : 2)}`,
    time: seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`,
  });
}
