/** Sets this checkout's throughput against that of another built one, such as a release. They take turns. */
import { resolve } from 'node:path';
import { Command } from 'commander';
import { mean, median } from '../../worker/statistics.ts';
import { Instance } from './instance.ts';
import { search } from './throughput.ts';
import { startConstantChanger, type Load } from './workload.ts';

const command = new Command().argument('<checkout>').option('--rounds <count>', 'For each', Number, 5).parse();
const LOAD: Load = { candidates: 2000, inFlight: 64, replyMs: 0 };

const model = await startConstantChanger();
const sides = [
  await Instance.create('embedded', model, resolve(command.args[0]!)),
  await Instance.create('embedded', model),
];
const ratios: { rate: number; cpu: number }[] = [];
for (let round = 0; round < command.opts().rounds; round++) {
  const runs = [];
  for (const side of round % 2 === 0 ? [0, 1] : [1, 0]) runs[side] = await search(sides[side]!, LOAD);
  const [other, own] = runs;
  ratios.push({ rate: other.seconds / own.seconds, cpu: mean(own.cpuByTenth) / mean(other.cpuByTenth) });
  console.error(runs.map(({ seconds }) => `${Math.round(LOAD.candidates / seconds)} a second`).join(' against '));
}
await Promise.all([...sides, model].map((each) => each.close()));
console.log(`Candidates a second, over the other's: ${median(ratios.map(({ rate }) => rate)).toFixed(2)}`);
console.log(`CPU per candidate, over the other's: ${median(ratios.map(({ cpu }) => cpu)).toFixed(2)}`);
