/**
 * How well the `model-free` strategy packs bins. Searches see generated instances only. The public sets score each
 * winner afterwards, as copies of the problem with that set in `data/`.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { builtinFiles } from '../../server/problems/builtin.ts';
import { median } from '../../worker/statistics.ts';
import { records } from '../support/outside.ts';
import { startService } from '../support/service.ts';

const OR_LIBRARY = ['or1', 'or2', 'or3', 'or4'];
const times = (count: number, length: number): number[] => new Array(count).fill(length);

const FAMILIES = {
  example: { params: {}, sets: OR_LIBRARY },
  // A longer search fits the luck of the example's few instances, so it gets more.
  uniform: {
    params: { lengths: [...times(50, 120), ...times(16, 250), ...times(8, 500), ...times(4, 1000)], testFactor: 1 },
    sets: OR_LIBRARY,
  },
  weibull: { params: { distribution: 'weibull', lengths: times(4, 5000), testFactor: 1 }, sets: ['weibull5k'] },
};

const { values: options } = parseArgs({
  options: {
    family: { type: 'string', default: 'uniform' },
    seconds: { type: 'string', default: '600' },
    seeds: { type: 'string', default: '5' },
  },
});
const { params, sets } = FAMILIES[options.family as keyof typeof FAMILIES];

const service = await startService();
const { 'problem.yaml': yaml, ...sources } = Object.fromEntries(
  Object.entries(await builtinFiles('bin-packing')).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]),
);
const manifest = parse(yaml!);

async function submit(name: string, changes: object, data: Record<string, string> = {}): Promise<void> {
  const files = { ...sources, ...data, 'problem.json': JSON.stringify({ ...manifest, name, ...changes }) };
  await service.client.submit({ files });
}

await submit('generated', { params: { ...manifest.params, ...params } });
for (const set of sets) {
  await submit(set, {}, { 'data/set.json': readFileSync(join(records, `binpack_${set}.json`), 'utf8') });
}

const row = (...cells: unknown[]): void => console.log(`| ${cells.join(' | ')} |`);
const scores: number[][] = [];
row('Seed', 'Evaluations', ...sets);
for (let seed = 1; seed <= Number(options.seeds); seed++) {
  const budget = { seconds: Number(options.seconds) };
  const { best, usage } = await service.search({ problem: 'generated', strategy: 'model-free', seed, budget });
  const { code } = await service.client.candidate(best.id);
  const replies = await Promise.all(sets.map((set) => service.post(`/problems/${set}/evaluations`, { code })));
  scores.push(replies.map(({ body }) => body.score));
  row(seed, usage.evaluations, ...scores.at(-1)!.map((score) => score.toFixed(2)));
}
row('Median', '', ...sets.map((_, index) => median(scores.map((each) => each[index]!)).toFixed(2)));
await service.close();
