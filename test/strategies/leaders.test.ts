import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Leaders } from '../../server/search/strategy/cases.ts';
import { scripted, searchInMemory, toyScorer } from './in-memory.ts';

test('every case has one of its best among the leaders, and each leader is needed for some case', () => {
  const row = fc.array(fc.integer({ min: -2, max: 2 }), { minLength: 4, maxLength: 4 });
  const holds = (rows) => {
    const leaders = new Leaders();
    for (const scores of rows)
      leaders.add({ scores, fitness: scores.reduce((a, b) => a + b) }, new Map(Object.entries(scores)));
    const bests = [0, 1, 2, 3].map((index) => Math.max(...rows.map((scores) => scores[index])));
    const firsts = bests.map((best, index) => leaders.members.findIndex(({ member }) => member.scores[index] === best));
    expect([...new Set(firsts)].sort()).toEqual([...leaders.members.keys()]);
  };
  fc.assert(fc.property(fc.array(row, { minLength: 1 }), holds), { seed: 1 });
});

test('gepa breeds from a candidate that leads on one case, however low its score', async () => {
  const scorer = toyScorer((value) => ({ cases: { usual: value, odd: Number(value === -5), even: 0, last: 0 } }));
  const script = scripted((count) => [-5, 9][count - 1] ?? 1 / count);
  const { children } = await searchInMemory({ strategy: 'gepa', scorer, script, budget: { candidates: 30 } });
  expect(new Set(children.slice(2).flatMap(({ parents }) => parents))).toEqual(new Set([1, 2]));
});
