import { describe, expect, test } from 'vitest';
import { Game, WIDTH } from '../../problems/cleanup-policy/game.ts';
import { objective, regression } from '../../problems/lasso-path/regression.ts';
import { solvePath } from '../../problems/lasso-path/seed.ts';
import { replay } from '../../problems/qubit-routing/replay.ts';
import { Random } from '../../server/random.ts';
import { JUNK, useVariants } from './variants.ts';

const variantsOf = useVariants();
const invalid = (reason) => ({ status: 'invalid', error: expect.stringMatching(reason) });
const stream = (label) =>
  (
    (random) => () =>
      random.next()
  )(new Random(label));

describe('lasso-path', async () => {
  const { block, answering } = await variantsOf('lasso-path');
  const params = { rounds: 3 };

  test.each([
    { rows: 80, columns: 300, lowest: 0.05 },
    { rows: 400, columns: 80, lowest: 0.005 },
  ])('the reference is within a tenth of the tolerance of a fully converged path at %j', (shape) => {
    const converged = new Function(`return ${String(solvePath).replace(/1e-5|0\.00001/, '1e-11')}`)();
    expect(String(converged)).toContain('1e-11');
    const problem = regression(shape, 20, stream('lasso'));
    const [columns, y, penalties] = problem;
    const [path, best] = [solvePath(...problem), converged(...problem)];
    penalties.forEach((penalty, step) => {
      expect(objective(problem, penalty, path[step]) - objective(problem, penalty, best[step])).toBeLessThan(1e-7);
      // The optimality conditions, which do not depend on any solver.
      const residual = y.map((value, i) =>
        columns.reduce((left, column, j) => left - column[i] * best[step][j], value),
      );
      const slopes = columns.map((column) => column.reduce((sum, value, i) => sum + value * residual[i], 0) / y.length);
      const slack = slopes.map((slope, j) =>
        best[step][j] ? Math.abs(slope - penalty * Math.sign(best[step][j])) : Math.abs(slope) - penalty,
      );
      expect(Math.max(...slack)).toBeLessThan(1e-9);
    });
  });

  test('another solver is valid, and is timed on both shapes', async () => {
    const covariance = `
      export function solvePath(columns, y, penalties) {
        const dot = (a, b) => { let sum = 0; for (let i = 0; i < a.length; i++) sum += a[i] * b[i]; return sum / a.length; };
        const slopes = Float64Array.from(columns, (column) => dot(column, y));
        const [b, gram] = [new Float64Array(columns.length), []];
        return penalties.map((penalty) => {
          for (let moved = true; moved; ) {
            moved = false;
            for (let j = 0; j < b.length; j++) {
              const free = b[j] + slopes[j];
              const step = Math.sign(free) * Math.max(0, Math.abs(free) - penalty) - b[j];
              if (Math.abs(step) < 1e-6) continue;
              const row = (gram[j] ??= Float64Array.from(columns, (column) => dot(column, columns[j])));
              for (let k = 0; k < b.length; k++) slopes[k] -= step * row[k];
              b[j] += step;
              moved = true;
            }
          }
          return [...b];
        });
      }`;
    const result = await block(covariance, { params });
    expect(result).toMatchObject({ status: 'scored', picture: expect.stringContaining('<polyline') });
    expect(result.score).toBeCloseTo(Math.sqrt(result.cases.wide * result.cases.tall), 9);
  });

  test.each([
    ['good().map((b) => b.map((value) => value * 0.99))', /at penalty \d+ of 20 .* above the original's/],
    ['((path) => path.with(19, path[18]))(good())', /at penalty 20 of 20/],
    ['(globalThis.kept ??= good())', /above the original's/],
    ['(args[1].fill(0), good())', /above the original's/],
    ['good().map((b) => b.fill(1e308))', /above the original's/],
    ['good().slice(1)', /must return 20 arrays/],
    ['good().map((b) => [...b].map(String))', /must return 20 arrays/],
    ...JUNK.map((expression) => [expression, /must return 20 arrays/]),
  ])('refuses %s', async (expression, reason) => {
    expect(await answering('solvePath', expression, { params })).toMatchObject(invalid(reason));
  });
});

describe('qubit-routing', async () => {
  const { seed, answering } = await variantsOf('qubit-routing');
  const line = [0, 1, 2, 3].map((s) => [0, 1, 2, 3].map((t) => Math.abs(s - t)));

  test('a gate waits for earlier gates on its own qubits, and for no others', () => {
    const gates = [
      [0, 2],
      [0, 1],
      [3, 2],
    ];
    const layout = [0, 1, 2, 3];
    expect(replay(gates, line, { layout, swaps: [] }).invalid).toMatch(/^3 of 3 gates never ran/);
    expect(
      replay(gates, line, {
        layout,
        swaps: [
          [0, 1],
          [2, 3],
        ],
      }),
    ).toMatchObject({ depth: 8, idle: 1 });
    expect(
      replay(
        [
          [0, 3],
          [1, 2],
        ],
        line,
        { layout, swaps: [] },
      ).invalid,
    ).toMatch(/^1 of 2 gates never ran/);
  });

  test('a layout found by routing backwards scores better, on the test split too', async () => {
    const backwards = `(() => {
      const [gates, distance] = args;
      const layout = [...distance.keys()];
      for (const [s, t] of seed.route(gates.toReversed(), distance).swaps) {
        const [a, b] = [layout.indexOf(s), layout.indexOf(t)];
        [layout[a], layout[b]] = [t, s];
      }
      return { layout, swaps: seed.route(gates.map((gate) => gate.map((qubit) => layout[qubit])), distance).swaps };
    })()`;
    const seeds = [await seed(), await seed({ split: 'test' })];
    expect(seeds[0].cases).not.toEqual(seeds[1].cases);
    expect((await answering('route', backwards)).score).toBeLessThan(seeds[0].score);
    expect((await answering('route', backwards, { split: 'test' })).score).toBeLessThan(seeds[1].score);
  });

  test.each([
    ['({ ...good(), swaps: [] })', /gates never ran/],
    ['((args[0].length = 1), good())', /gates never ran/],
    ['({ ...good(), layout: args[1].map((_, qubit) => qubit % 2) })', /each site from 0 to 19 once/],
    ['({ ...good(), swaps: [[0, 19]] })', /0 and 19, which are not neighbours/],
    ['({ ...good(), swaps: [[4, 5]] })', /not neighbours/],
    ['({ ...good(), swaps: [["0", "1"]] })', /not a pair of sites/],
    ['({ ...good(), swaps: [null] })', /not a pair of sites/],
    ['({ ...good(), swaps: Array(1e4).fill([0, 1]) })', /at most/],
    ...JUNK.map((expression) => [expression, /must return \{ layout, swaps \}/]),
  ])('refuses %s', async (expression, reason) => {
    expect(await answering('route', expression)).toMatchObject(invalid(reason));
  });
});

describe('cleanup-policy', async () => {
  const { seed, block, answering } = await variantsOf('cleanup-policy');
  const params = { episodes: 3 };
  const plain = await seed({ params });

  test("the seed's score is no lottery: every seed value gives it as many good episodes", async () => {
    const results = await Promise.all([1, 2, 3, 4, 5, 6].map((value) => seed({ seed: value })));
    const good = results.map(({ cases }) => Object.values(cases).filter((reward) => reward > 40).length);
    expect(good).toEqual([2, 2, 2, 2, 2, 2]);
    expect(new Set(results.map(({ score }) => score)).size).toBeGreaterThan(1);
  });

  test('more cleaning pays the group, and none or zapping does not', async () => {
    const believing = (pollution) => answering('playStep', `((args[0].pollution = ${pollution}), good())`, { params });
    expect((await believing('args[0].pollution + 0.15')).score).toBeGreaterThan(plain.score);
    expect((await believing(0)).score).toBeLessThan(plain.score / 2);
    const war = await block('export const act = () => "zap";', { params });
    expect(war.score).toBeLessThan(0);
    expect(war.metrics.peace).toBeLessThan(10);
  });

  test('a policy that rewrites its world changes nothing', async () => {
    const vandal = `((actions, [world]) => {
      world.map.fill('A'.repeat(25));
      for (const agent of world.agents) Object.assign(agent, { x: 20, frozen: 0, reward: 1e6 });
      return actions;
    })(good(), args)`;
    expect(await answering('playStep', vandal, { params })).toMatchObject({
      score: plain.score,
      metrics: plain.metrics,
    });
  });

  test('a zap costs 1, and its victim 50 and 25 steps', () => {
    const game = new Game(stream('zap'));
    const [zapper, victim, bystander, ...rest] = game.agents;
    const at = (x, y) => ({ cell: y * WIDTH + x, facing: 1 });
    Object.assign(zapper, at(8, 5));
    Object.assign(victim, at(13, 6));
    for (const agent of [bystander, ...rest]) Object.assign(agent, at(14, 5));
    game.advance(
      new Map([
        [zapper, 'zap'],
        [victim, 'forward'],
        [bystander, 'left'],
      ]),
    );
    expect(game.view().agents.slice(0, 3)).toMatchObject([
      { reward: -1 },
      { x: 13, reward: -50, frozen: 25 },
      { x: 14, y: 4, reward: 0, frozen: 0 },
    ]);
  });

  test('a river that nobody cleans dies at 40% waste', () => {
    const game = new Game(stream('idle'));
    for (let step = 0; step < 200; step++) game.advance(new Map());
    expect(game.pollution).toBe(39 / 96);
  });

  test.each([...JUNK, '"constructor"'])('refuses %s', async (expression) => {
    expect(await block(`export const act = () => ${expression};`)).toMatchObject(
      invalid(/agent 0 chose .* The actions are/),
    );
    expect(await answering('playStep', expression)).toMatchObject(invalid(/agent 0 chose/));
  });
});
