/**
 * Whether `ramify run TABLE.csv --target y` finds textbook laws with no model. With `--python`, which must have
 * pyoperon, pandas and scikit-learn, Operon is given the same files instead.
 */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { transformSync } from 'oxc-transform';
import { dataFolder } from '../support/service.ts';
import { csvOf, errorOutside, type Law, outsideOf, REPORT, tableOf, TOLERANCE, TUNING } from './laws.ts';

const { values: options } = parseArgs({
  options: {
    report: { type: 'boolean', default: false },
    only: { type: 'string', default: '' },
    seconds: { type: 'string', default: '60' },
    python: { type: 'string' },
  },
});

interface Answer {
  equation: string;
  predictions: number[];
  /** Those of each formula on the front, to show what a better choice among them would have found. */
  front?: number[][];
}

const cwd = mkdtempSync(join(tmpdir(), 'ramify-laws-'));
const data = await dataFolder();

/** With none of this machine's settings, and so with no model. */
function output(command: string, ...args: string[]) {
  const env = { PATH: process.env.PATH, PORT: '0', RAMIFY_DATA: data };
  return JSON.parse(execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] }));
}

async function ramify(law: Law, table: string): Promise<Answer> {
  const command = [join(import.meta.dirname, '../../scripts/ramify.js'), 'run', table, '--target', 'y', '--json'];
  const { file, formulas } = output(process.execPath, ...command, '--seconds', options.seconds, '--seed', '1');
  const { code } = transformSync(file, readFileSync(join(cwd, file), 'utf8'));
  const { predict } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  return { equation: formulas.find(({ isBest }) => isBest).equation, predictions: outsideOf(law).map(predict) };
}

function operon(law: Law, table: string): Answer {
  writeFileSync(join(cwd, 'outside.csv'), csvOf(outsideOf(law)));
  return output(options.python!, join(import.meta.dirname, 'operon.py'), table, 'outside.csv', options.seconds);
}

const laws = (options.report ? REPORT : TUNING).filter(({ name }) => new RegExp(options.only).test(name));
let [found, onFront] = [0, 0];
console.log('| Law | Found | Error outside | Load | Equation |');
for (const law of laws) {
  const table = `${law.name}.csv`;
  writeFileSync(join(cwd, table), csvOf(tableOf(law)));
  const { equation, predictions, front = [] } = await (options.python ? operon : ramify)(law, table);
  const error = errorOutside(law, predictions);
  found += Number(error < TOLERANCE);
  onFront += Number(front.some((each) => errorOutside(law, each) < TOLERANCE));
  const cells = [law.name, error < TOLERANCE, `${(100 * error).toPrecision(2)}%`, loadavg()[0]!.toFixed(1), equation];
  console.log(`| ${cells.join(' | ')} |`);
}
console.log(
  `Found ${found} of ${laws.length}.${options.python ? ` Some formula on the front holds for ${onFront}.` : ''}`,
);
for (const folder of [cwd, data]) rmSync(folder, { recursive: true });
