/**
 * Compares the strategies at an equal number of evaluations, with the real loop and sandbox and the simulated model.
 * That model edits at random, so this measures selection, not prompts.
 */
import { Command } from 'commander';
import { parse } from 'yaml';
import { builtinFiles } from '../../server/problems/builtin.ts';
import type { Problem } from '../../server/problems/problem.ts';
import { readProblem } from '../../server/problems/read.ts';
import { signed } from '../../server/search/history/candidate.ts';
import { CONTROL } from '../../server/search/reports/comparison.ts';
import { presets as strategies } from '../../server/search/strategy/presets.ts';
import { intervalOf, mean } from '../../worker/statistics.ts';
import { searchInMemory } from '../strategies/in-memory.ts';
import { startScorer } from '../support/scoring.ts';
import { simulatedModel } from '../support/simulated-model.ts';

/** `default` was checked against its variants on heilbronn-11 and autocorrelation-1, with seeds from 101. */
const REPORTED = ['circle-packing-26', 'erdos-overlap', 'autocorrelation-2', 'bin-packing'];
/** Fewer instances than the problem's own, to save time. */
const PARAMS = { 'bin-packing': { lengths: [120, 250, 500] } };
/** Random edits make endless loops, and the seeds need a few milliseconds. */
const LIMITS = { seconds: 2, memoryMb: 64 };
const WITH_MODEL = Object.keys(strategies).filter((name) => name !== CONTROL && name !== 'model-free');

const options = new Command()
  .option('--problems <names...>', 'Built-in problems', REPORTED)
  .option('--strategies <names...>', 'The first is the control', [CONTROL, ...WITH_MODEL])
  .option('--variants <json...>', 'A further row for each, laid over the settings of `default`', [])
  .option('--evaluations <count>', "For each search, the tuner's included", Number, 200)
  .option('--seeds <count>', 'Searches for each cell', Number, 5)
  .option('--first-seed <number>', 'The seed of the first', Number, 1)
  .parse()
  .opts();

const scorer = startScorer();
const seeds = Array.from({ length: options.seeds }, (_, index) => options.firstSeed + index);
const entrants = [
  ...options.strategies.map((strategy: string) => ({ name: strategy, strategy })),
  ...options.variants.map((json: string) => ({ name: json, strategy: 'default', settings: JSON.parse(json) })),
];

async function problemNamed(name: string): Promise<Problem> {
  const files = await builtinFiles(name);
  const own = parse(String(files['problem.yaml']));
  const manifest = { ...own, params: { ...own.params, ...PARAMS[name] }, limits: LIMITS, heldOut: false };
  return readProblem({ ...files, 'problem.yaml': JSON.stringify(manifest) });
}

async function measure(problem: Problem, { name, ...request }: (typeof entrants)[number]) {
  const budget = { evaluations: options.evaluations };
  const searches = await Promise.all(
    seeds.map((seed) => searchInMemory({ ...request, problem, scorer, script: simulatedModel(seed), seed, budget })),
  );
  const scores = searches.map(({ row }) => row.best.score);
  console.error(problem.manifest.name, name, scores.join(' '));
  return { scores, calls: searches.map(({ calls }) => calls.length) };
}

function summary(scores: number[]): string {
  const [, high] = intervalOf(scores);
  return `${mean(scores).toPrecision(4)} ± ${Number((high - mean(scores)).toPrecision(2))}`;
}

const problems = await Promise.all(options.problems.map(problemNamed));
const rows = entrants.map((entrant) => ({ entrant, cells: [] }));
for (const problem of problems) for (const { entrant, cells } of rows) cells.push(await measure(problem, entrant));
await scorer.close();

/** The searches in which it beat the control's search of the same problem and seed. */
function winsOf(cells: { scores: number[] }[]): number {
  return cells.flatMap(({ scores }, column) =>
    scores.filter(
      (score, index) => signed(score - rows[0].cells[column].scores[index], problems[column].manifest.direction) > 0,
    ),
  ).length;
}

const names = problems.map(({ manifest }) => `${manifest.name}, ${manifest.direction.slice(0, 3)}`);
const header = ['Strategy', ...names, `Wins of ${problems.length * seeds.length}`, 'Calls'];
const lines = rows.map(({ entrant, cells }, index) => [
  `\`${entrant.name}\``,
  ...cells.map(({ scores }) => summary(scores)),
  index === 0 ? '' : winsOf(cells),
  Math.round(mean(cells.flatMap(({ calls }) => calls))),
]);
for (const cells of [header, header.map(() => '---'), ...lines]) console.log(`| ${cells.join(' | ')} |`);
