/** The formulas of the papers, against examples that can be checked with a pencil. */
import { describe, expect, test } from 'vitest';
import { Random } from '../../server/random.ts';
import { exploitShare } from '../../server/search/strategy/allocation/epochs.ts';
import { cellOf } from '../../server/search/strategy/features.ts';
import { Notes } from '../../server/search/history/notes.ts';
import { Population } from '../../server/search/history/population.ts';
import { boltzmannWeights, brevityWeights, cooled } from '../../server/search/strategy/selection/clusters.ts';
import { selections } from '../../server/search/strategy/selection/index.ts';
import { crowdedOrder, crowdingDistances } from '../../server/search/strategy/selection/pareto.ts';
import { puctScore } from '../../server/search/strategy/selection/puct.ts';
import { parentWeights } from '../../server/search/strategy/selection/weighted.ts';
import { toyProblem } from './in-memory.ts';

const near = (values) => values.map((value) => expect.closeTo(value, 4));

/** One island's selection over members numbered from 0. Each is a child of the first, unless it says otherwise. */
function selectionOf(kind, settings, members, manifest = {}) {
  const world = { problem: toyProblem(manifest), population: new Population(), notes: new Notes(), islands: [] };
  const selection = selections[kind].create(settings, world);
  world.islands.push({ selection });
  members.forEach((member, number) => {
    const origin = number === 0 ? { operator: 'seed', parents: [] } : { operator: 'edit', parents: [0], model: 'm' };
    const usual = { model: null, status: 'scored', length: 10, metrics: {}, inspirations: [] };
    selection.add(world.population.add({ number, ...usual, ...origin, ...member }));
  });
  const random = new Random(1);
  const parents = (count = 1) => selection.select(count, random).parents.map(({ number }) => number);
  /** How often each member is the parent. */
  const shares = () => {
    const drawn = Array.from({ length: 2000 }, () => parents()[0]);
    return members.map((_, number) => drawn.filter((each) => each === number).length / drawn.length);
  };
  return { ...world, selection, parents, shares };
}

const about = (shares) => shares.map((share) => (share === 0 ? 0 : expect.closeTo(share, 1)));

describe('rpucg', () => {
  // A line 0 -> 1 -> 2, and 0 -> 3. The poor member 1 has led to the best.
  const tree = [{ fitness: 2 }, { fitness: 1 }, { fitness: 4, parents: [1] }, { fitness: 3 }];

  test('adds a bonus for little use to the rank of what a member has led to', () => {
    // P = 1/4, 0, 3/4, 1/2. U = 0.48, 0.6, 0.75, 0.5, so Q = 0, 1/2, 3/4, 1/4. T = 3, and n = 2, 1, 0, 0.
    const expected = [0 + (2 * 0.25) / 3, 0.5 + 0, 0.75 + 2 * 0.75, 0.25 + 2 * 0.5];
    expect([...selectionOf('rpucg', {}, tree).selection.priorities().values()]).toEqual(near(expected));
  });

  test('skips the parents and children of those taken', () => {
    expect(selectionOf('rpucg', {}, tree).parents()).toEqual([2, 3]);
  });

  test('is the same where all scores are negative', () => {
    const priorities = (members) => [...selectionOf('rpucg', {}, members).selection.priorities().values()];
    expect(priorities(tree.map((member) => ({ ...member, fitness: member.fitness - 9 })))).toEqual(priorities(tree));
  });
});

describe('clusters', () => {
  test('cools over a period, and starts again', () => {
    expect([0, 15_000, 30_000].map((programs) => cooled(0.1, 30_000, programs))).toEqual(near([0.1, 0.05, 0.1]));
  });

  test('weighs clusters by a softmax that is blind to the scale of scores', () => {
    expect(boltzmannWeights([1, 2, 3], 0.5)).toEqual(near([Math.exp(-4), Math.exp(-2), 1]));
    expect(boltzmannWeights([-0.003, -0.002, -0.001], 0.5)).toEqual(near([Math.exp(-4), Math.exp(-2), 1]));
  });

  test('weighs programs by brevity', () => {
    expect(brevityWeights([100, 150, 200])).toEqual(near([1, Math.exp(-0.25), Math.exp(-0.5)]));
  });

  test('gives a cluster one share however many it holds, and more of that to its shorter programs', () => {
    const members = [
      { fitness: 1, signature: 'a' },
      { fitness: 1, signature: 'b', length: 1 },
      { fitness: 1, signature: 'b', length: 1000 },
    ];
    const { shares, parents } = selectionOf('clusters', {}, members);
    expect(shares()).toEqual(about([0.5, 0.5 / (1 + 1 / Math.E), 0.5 / (1 + Math.E)]));
    for (let draw = 0; draw < 20; draw++) expect(parents(2)).toContain(0);
  });
});

describe('weighted', () => {
  test('is a sigmoid round the median, divided among children', () => {
    // The median is 2, and the median absolute deviation 1.
    const members = [1, 2, 5].map((fitness, children) => ({ fitness, children }));
    expect(parentWeights(members, 1)).toEqual(near([0.26894, 0.5 / 2, 0.95257 / 3]));
  });

  test('holds where most scores are equal', () => {
    const members = [1, 1, 1, 0, 2].map((fitness) => ({ fitness, children: 0 }));
    expect(parentWeights(members, 10)).toEqual([0.5, 0.5, 0.5, 0, 1]);
  });
});

describe('cells', () => {
  const features = { size: { min: 0, max: 10, bins: 5 } };

  test('puts values beyond the range in its last bins', () => {
    const binOf = (size) => cellOf({ metrics: { size }, length: 0 }, features);
    expect([-1, 1.9, 2, 10, 99, undefined].map(binOf)).toEqual([[0], [0], [1], [4], [4], undefined]);
  });

  test('breeds from the best of each cell, however poor, and from no other', () => {
    const members = [
      { fitness: 8, metrics: { size: 0 } },
      { fitness: 9, metrics: { size: 1 } },
      { fitness: -5, metrics: { size: 9 } },
    ];
    expect(selectionOf('cells', { exploit: 0 }, members, { features }).shares()).toEqual(about([0, 0.5, 0.5]));
  });
});

describe('pareto', () => {
  const [a, b, c, d, behind] = ['0 10', '1 6', '4 5', '10 0', '0 5'].map((pair) => ({
    values: pair.split(' ').map(Number),
  }));

  test('measures crowding by the gap between neighbours', () => {
    expect([...crowdingDistances([a, b, c, d]).values()]).toEqual([Infinity, 0.4 + 0.5, 0.9 + 0.6, Infinity]);
  });

  test('orders by front, and then by crowding', () => {
    expect(crowdedOrder([behind, a, b, c, d])).toEqual([a, d, c, b, behind]);
  });

  test('keeps a poor score that leads in another objective, over a good one that is dominated', () => {
    const members = [
      { fitness: 8, metrics: { size: 6 } },
      { fitness: 9, metrics: { size: 5 } },
      { fitness: 1, metrics: { size: 1 } },
    ];
    const { parents } = selectionOf('pareto', { size: 2 }, members, { objectives: { size: 'minimize' } });
    expect(parents(3).sort()).toEqual([1, 2]);
  });
});

describe('puct', () => {
  const rate = (notes, candidate, rating) => notes.add({ kind: 'critique', candidate, data: { rating } });

  test('adds a bonus for a high prior and few visits', () => {
    // β = ln(20 / 10) + 4 = 4.69315, and √(ln 9) = 1.48230.
    expect(puctScore(0.5, 0.25, 2, 9, 4)).toBeCloseTo(0.5 + (4.69315 * 0.25 * 1.4823) / 3, 4);
  });

  test('follows the critic between equals', () => {
    const { notes, parents } = selectionOf('puct', {}, [{ fitness: 0 }, { fitness: 1 }, { fitness: 1 }]);
    rate(notes, 2, 9);
    expect(parents()).toEqual([2]);
    rate(notes, 2, 1);
    expect(parents()).toEqual([1]);
  });

  test('abandons a node that is worse than its parent, unless the critic believes in it', () => {
    const { notes, parents } = selectionOf('puct', {}, [{ fitness: 5 }, { fitness: 1 }]);
    expect(parents()).toEqual([0]);
    rate(notes, 1, 8);
    expect(parents()).toEqual([1]);
  });
});

describe('ranked', () => {
  test('weighs by rank, less a penalty for children', () => {
    // The first has had two children: 1 / (1 + 2), against 1 / 2 and 1 / 3.
    const members = [{ fitness: 3 }, { fitness: 2 }, { fitness: 1 }];
    const { shares } = selectionOf('ranked', { pressure: 1, overuse: 1 }, members);
    expect(shares()).toEqual(about([2 / 7, 3 / 7, 2 / 7]));
  });

  test.each([
    ['better', { fitness: 6 }, [1]],
    ['as good and shorter', { fitness: 5, length: 9 }, [1]],
    ['only as good', { fitness: 5 }, [0]],
    ['worse', { fitness: 4, length: 9 }, [0]],
    ["worse, but a model's", { fitness: 4, model: 'm' }, [0, 1]],
  ])('with supplant, keeps one of a parent and a model-free child: %s', (_, child, kept) => {
    const members = [{ fitness: 5 }, { model: null, ...child }];
    expect(selectionOf('ranked', { supplant: true }, members).parents(2)).toEqual(kept);
  });

  test('with parsimony, draws evenly from those that no shorter one beats, down to the first', () => {
    const members = [
      { fitness: 5, length: 10 },
      { fitness: 6, length: 30 },
      { fitness: 7, length: 20 },
      { fitness: 4, length: 5 },
      { fitness: 8, length: 40 },
    ];
    expect(selectionOf('ranked', { parsimony: 1 }, members).shares()).toEqual(about([1 / 3, 0, 1 / 3, 0, 1 / 3]));
  });

  test.each([
    ['a longer twin is dropped', { signature: 'a', length: 11 }, [0]],
    ['a shorter twin takes over', { signature: 'a', length: 9 }, [1]],
    ['other behaviour stays', { signature: 'b', length: 11, fitness: 4 }, [0, 1]],
  ])('with distinct, %s', (_, second, kept) => {
    const members = [
      { fitness: 5, signature: 'a', length: 10 },
      { fitness: 5, ...second },
    ];
    expect(selectionOf('ranked', { distinct: true }, members).parents(2)).toEqual(kept);
  });
});

test('epochs shift from exploring to exploiting', () => {
  const shares = [0, 1, 2, 3, 4, 6, 20].map((epoch) => exploitShare(epoch, 0.8));
  expect(shares).toEqual(near([0, 0.5, 0.6, 0.6, 0.7, 0.8, 0.8]));
});
