import type { Scored } from '../../search/candidate.ts';
import type { Run } from '../../search/run.ts';
import { NO_YIELD, type Yield } from '../../search/tally.ts';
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

export function insights({ row, recorder, workshop, tally: counted }: Run): Insights {
  const { population, notes } = recorder;
  const { features, objectives } = workshop.problem.manifest;
  const tally = counted.current();
  const idOf = (number: number): string => candidateId(row.id, number);
  const scored = ({ number, score }: Scored): { id: string; score: number } => ({ id: idOf(number), score });
  const commonest = [...tally.errors.values()].sort((a, b) => b.count - a.count).slice(0, SHOWN.errors);
  const excludedRoots = population.candidates.filter(
    (each) => each.excluded && !population.parentsOf(each).some(({ excluded }) => excluded),
  );
  return {
    operators: yields(tally.operators, row.usage.operators),
    models: yields(tally.models, row.usage.models),
    errors: commonest.map(({ count, example: { status, error, number } }) => ({
      status,
      message: error?.split('\n', 1)[0] ?? '',
      count,
      example: idOf(number),
    })),
    islands: workshop.breeder.world.islands.map(({ index, closed, best }) => ({
      island: index,
      candidates: tally.islands.get(index) ?? 0,
      closed,
      best: best ? scored(best) : null,
    })),
    grid: {
      features: Object.entries(features).map(([name, range]) => ({ name, ...range })),
      cells: [...tally.grid.values()].map(({ cell, elite }) => ({ ...scored(elite), cell })),
    },
    pareto: { objectives, front: tally.front.map(({ member }) => ({ ...scored(member), metrics: member.metrics })) },
    guidance: row.guidance,
    excluded: excludedRoots.map(({ number }) => idOf(number)),
    notes: notes.all
      .filter(({ text }) => text)
      .slice(-SHOWN.notes)
      .map(({ kind, text, candidate, createdAt }) => ({
        kind,
        text,
        candidate: candidate === null ? null : idOf(candidate),
        createdAt: createdAt.toISOString(),
      })),
  };
}
