import type { Manifest } from '../../problems/manifest.ts';
import { fittestFirst, type Scored } from '../../search/history/candidate.ts';
import { cellOf, featuresOf } from '../../search/strategy/features.ts';
import type { Note } from '../../search/history/notes.ts';
import type { SearchContext } from '../../search/strategy/types.ts';
import type { Run } from '../../search/engine/run.ts';
import { Cells } from '../../search/strategy/selection/cells.ts';
import { NO_YIELD, tallyOf, type Tally, type Yield } from '../../search/reports/insights.ts';
import { candidateId, type Account } from '../../store/values.ts';
import type { Insights } from '../schemas/searches.ts';

const SHOWN = { errors: 10, notes: 30 };

function yields(outcomes: Map<string, Yield>, accounts: Account[]): Insights['models'] {
  const names = new Set([...outcomes.keys(), ...accounts.map(({ name }) => name)]);
  return [...names].map((name) => ({
    ...(accounts.find((account) => account.name === name) ?? { name, calls: 0, tokens: 0, usd: 0 }),
    ...(outcomes.get(name) ?? NO_YIELD),
  }));
}

/** The grid of the problem's features, or else the one of length that the islands keep, if they keep any. */
function gridOf(
  { problem, islands }: SearchContext,
  tally: Tally,
): { features: Manifest['features']; cells: { cell: number[]; elite: Scored }[] } {
  const holders = islands.flatMap(({ selection }) => (selection instanceof Cells ? selection.holders : []));
  const features = holders.length > 0 ? featuresOf(problem) : problem.manifest.features;
  if (features === problem.manifest.features) return { features, cells: [...tally.grid.values()] };
  const worstFirst = holders
    .sort(fittestFirst)
    .reverse()
    .map((elite) => ({ cell: cellOf(elite, features) ?? [], elite }));
  return { features, cells: [...new Map(worstFirst.map((held) => [held.cell.join(), held])).values()] };
}

/** Newest first. Notes without text are a part's bookkeeping. */
function lessonsOf({ notes, population }: SearchContext): Note[] {
  const isLesson = ({ text, candidate }: Note): boolean =>
    text !== '' && !population.candidates[candidate ?? -1]?.excluded;
  return notes.all.filter(isLesson).slice(-SHOWN.notes).reverse();
}

export function insights({ history, strategy: { search } }: Run): Insights {
  const { row, population } = history;
  const { objectives } = search.problem.manifest;
  const tally = tallyOf(history, search.problem.manifest);
  const { features, cells } = gridOf(search, tally);
  const idOf = (number: number): string => candidateId(row.id, number);
  const scored = ({ number, score }: Scored): { id: string; score: number } => ({ id: idOf(number), score });
  const commonest = [...tally.errors.values()].sort((a, b) => b.count - a.count).slice(0, SHOWN.errors);
  const excludedRoots = population.candidates.filter(
    (each) => each.excluded && !population.parentsOf(each).some(({ excluded }) => excluded),
  );
  return {
    operators: yields(tally.operators, row.usage.operators),
    models: yields(tally.models, row.usage.models),
    errors: commonest.map(({ count, message, example: { status, number } }) => ({
      status,
      message,
      count,
      example: idOf(number),
    })),
    islands: search.islands.map(({ index, closed, best }) => ({
      island: index,
      candidates: tally.islands.get(index) ?? 0,
      closed,
      best: best ? scored(best) : null,
    })),
    grid: {
      features: Object.entries(features).map(([name, range]) => ({ name, ...range })),
      cells: cells.map(({ cell, elite }) => ({ ...scored(elite), cell })),
    },
    pareto: { objectives, front: tally.front.map(({ member }) => ({ ...scored(member), metrics: member.metrics })) },
    guidance: row.guidance,
    excluded: excludedRoots.map(({ number }) => idOf(number)),
    notes: lessonsOf(search).map(({ kind, text, candidate, createdAt }) => ({
      kind,
      text,
      candidate: candidate === null ? null : idOf(candidate),
      createdAt: createdAt.toISOString(),
    })),
  };
}
