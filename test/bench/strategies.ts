/** Sets a strategy against plain sampling and greedy refinement, with the real loop and a simulated model. */
import { Command } from 'commander';
import { mean } from '../../worker/statistics.ts';
import { levelReached, REPORTED, TUNING } from './landscapes.ts';

const CONTROLS = ['best-of-n', 'greedy'];

const options = new Command()
  .option('--strategy <name>', 'To set against the controls', 'default')
  .option('--settings <json>', 'Laid over its own', JSON.parse)
  .option('--tuning', 'Use the landscapes that settings may be chosen on')
  .option('--calls <counts...>', 'Budgets', ['20', '60', '200'])
  .option('--seeds <count>', 'Searches for each cell at 20 calls. Longer ones vary less, and get fewer', Number, 100)
  .parse()
  .opts();

const entrants = [
  ...CONTROLS.map((strategy) => ({ strategy })),
  { strategy: options.strategy, settings: options.settings },
];
const rows: number[][] = [];

console.log(
  `| Landscape | Calls | In flight | ${entrants.map(({ strategy }) => strategy).join(' | ')} | Over the better control |`,
);
for (const [name, landscape] of Object.entries(options.tuning ? TUNING : REPORTED)) {
  for (const calls of options.calls.map(Number)) {
    for (const concurrency of [1, 8]) {
      const row: number[] = [];
      for (const entrant of entrants) {
        const levels: number[] = [];
        for (let seed = 1; seed <= options.seeds * Math.sqrt(20 / calls); seed++)
          levels.push(await levelReached(landscape, { ...entrant, seed, concurrency, budget: { calls } }));
        row.push(mean(levels));
      }
      rows.push(row);
      const cells = [...row, row[2]! / Math.max(row[0]!, row[1]!)].map((value) => value.toFixed(2));
      console.log(`| ${[name, calls, concurrency, ...cells].join(' | ')} |`);
    }
  }
}
const overall = (column: number): number => mean(rows.map((row) => row[column]!));
CONTROLS.forEach((control, column) =>
  console.log(`Over ${control}, in all: ${(overall(2) / overall(column)).toFixed(3)}`),
);
