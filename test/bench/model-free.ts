/**
 * How well the `model-free` strategy packs bins. Searches see generated instances only. The public sets score each
 * winner afterwards, as copies of the problem with that set in `data/`.
 */
import { readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { builtinFiles } from '../../server/problems/builtin.ts';
import { median } from '../../worker/statistics.ts';
import { records } from '../support/outside.ts';
import { startService } from '../support/service.ts';

const times = (count: number, length: number): number[] => new Array(count).fill(length);

/** One search for each, with this share of the time. */
const FAMILIES = [
  {
    params: { lengths: [...times(60, 120), ...times(12, 250), ...times(8, 500), ...times(7, 1000)] },
    settings: { gates: { minibatch: { cases: 12 } } },
    share: 0.85,
    sets: ['or1', 'or2', 'or3', 'or4'],
  },
  { params: { distribution: 'weibull', lengths: times(2, 5000) }, settings: {}, share: 0.15, sets: ['weibull5k'] },
];
const sets = FAMILIES.flatMap((family) => family.sets);

const { values: options } = parseArgs({
  options: { seconds: { type: 'string', default: '600' }, seeds: { type: 'string', default: '5' } },
});

const service = await startService({ RAMIFY_THREADS: '1' });
const { 'problem.yaml': yaml, ...sources } = Object.fromEntries(
  Object.entries(await builtinFiles('bin-packing')).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]),
);
const manifest = parse(yaml!);

async function submit(name: string, changes: object, data: Record<string, string> = {}): Promise<void> {
  const files = { ...sources, ...data, 'problem.json': JSON.stringify({ ...manifest, name, ...changes }) };
  await service.client.submit({ files });
}

for (const set of sets) {
  await submit(set, {}, { 'data/set.json': readFileSync(join(records, `binpack_${set}.json`), 'utf8') });
}

const row = (...cells: unknown[]): void => console.log(`| ${cells.join(' | ')} |`);
const table: number[][] = [];
row('Seed', 'Candidates', 'Load', ...sets);
for (let seed = 1; seed <= Number(options.seeds); seed++) {
  const [scores, candidates]: number[][] = [[], []];
  for (const { params, settings, share, sets: own } of FAMILIES) {
    // Another name gives other instances.
    const problem = `generated-${seed}`;
    await submit(problem, { params: { ...manifest.params, ...params, testFactor: 1 } });
    const budget = { seconds: share * Number(options.seconds) };
    const { id } = await service.client.start({ problem, strategy: 'model-free', settings, seed, budget });
    // Asking all the while would take time from the search.
    await delay(1000 * budget.seconds);
    const { best, usage } = await service.ended(id);
    const { code } = await service.client.candidate(best.id);
    console.error(/^function priority[^]*?^}/m.exec(code)?.[0]);
    for (const set of own) scores.push((await service.post(`/problems/${set}/evaluations`, { code })).body.score);
    candidates.push(usage.candidates);
  }
  table.push(scores);
  row(seed, candidates.join(' + '), loadavg()[1]!.toFixed(1), ...scores.map((score) => score.toFixed(2)));
}
row('Median', '', '', ...sets.map((_, index) => median(table.map((each) => each[index]!)).toFixed(2)));
await service.close();
