/** Turns what a check measured into advice. A warning must be worth acting on; what may be innocent is a note. */
import { MEAN_OF } from '../../worker/process/peers/openevolve-rules.ts';
import { deviation } from '../../worker/statistics.ts';
import { clip } from '../../worker/text.ts';
import { suggest } from '../validate.ts';
import { allAlike, type Measurements, millisecondsOf, ROUNDING, scoresOf } from './measurements.ts';
import type { Distortion } from './probes/programs.ts';
import type { Problem } from './problem.ts';
import type { Finding } from './report.ts';

export const warning = (message: string): Finding => ({ level: 'warning', message });
export const note = (message: string): Finding => ({ level: 'note', message });

/** Timings swing so much on a busy machine that only a program three times as fast stands out. */
const TIMING_SWINGS = { maximize: 2, minimize: 2 / 3 };

const shown = (value: number): string => String(Number(value.toPrecision(6)));

function gainOf({ manifest }: Problem, score: number, over: number): number {
  return manifest.direction === 'maximize' ? score - over : over - score;
}

function* aboutTime({ manifest: { limits, build } }: Problem, measured: Measurements): Generator<Finding> {
  const seconds = millisecondsOf(measured) / 1000;
  if (seconds <= limits.seconds / 2 + (build?.seconds ?? 0)) return;
  yield warning(
    `The seed takes ${seconds.toFixed(1)} s of the ${limits.seconds} s allowed, so a slightly slower program would ` +
      'time out. Raise limits.seconds, or give the evaluator less to do.',
  );
}

function* aboutNoise({ manifest }: Problem, { seed, repeats, fresh }: Measurements): Generator<Finding> {
  const failure = [...repeats, ...fresh].find(({ score }) => score === null);
  if (failure) {
    const error = clip(failure.error ?? '', 300);
    yield warning(`The seed scored once, then failed when measured again. Make it work on every seed value: ${error}`);
  } else if (manifest.noisy === false && !allAlike([seed, ...repeats])) {
    yield warning(
      'The same random seed gave different scores, so a program could become the best by luck. Remove "noisy: false".',
    );
  } else if (!manifest.timed && manifest.noisy === undefined && !allAlike([seed, ...repeats])) {
    const fix = manifest.format === 'ramify' ? 'Draw random numbers from context.random()' : 'Seed what is random';
    yield note(
      'The same random seed gave different scores, so each new best is measured again. ' +
        `${fix}, or set "timed: true" if speed is the score.`,
    );
  }
}

function* aboutMetrics({ manifest }: Problem, { seed, repeats, fresh, stages }: Measurements): Generator<Finding> {
  const known = [...new Set([seed, ...repeats, ...fresh, ...stages].flatMap(({ metrics }) => Object.keys(metrics)))];
  const { objectives, features, hiddenMetrics } = manifest;
  const declared = { objectives: Object.keys(objectives), features: Object.keys(features), hiddenMetrics };
  for (const [field, names] of Object.entries(declared)) {
    for (const name of names.filter((name) => name !== 'score' && !known.includes(name)))
      yield warning(
        `${field} names "${name}", which the evaluator did not return. Add it to its metrics, or correct the name. ` +
          suggest(name, known),
      );
  }
  for (const [name, { min, max }] of Object.entries(features)) {
    const value = seed.metrics[name] ?? min;
    if (value < min || value > max)
      yield note(`The seed's ${name} is ${shown(value)}, outside the feature's range of ${min} to ${max}. Widen it.`);
  }
}

function* aboutMean({ manifest }: Problem, { seed }: Measurements): Generator<Finding> {
  const [rule = ''] = seed.feedback?.split('\n', 1) ?? [];
  if (manifest.format !== 'openevolve' || !rule.startsWith(MEAN_OF)) return;
  yield warning(
    `${rule} The evaluator returns no combined_score, so the search raises these metrics, even one that counts time ` +
      'or errors. Return a combined_score, unless that is what you want.',
  );
}

function* aboutStages(problem: Problem, { stages }: Measurements): Generator<Finding> {
  for (const [index, { name, threshold }] of problem.manifest.stages.entries()) {
    const score = stages[index]?.score;
    if (threshold === undefined || score === undefined || gainOf(problem, score, threshold) >= 0) continue;
    yield warning(
      `The seed scores ${shown(score)} on the stage "${name}" and misses its threshold of ${threshold}, so programs ` +
        'like it would all be screened out. Ease the threshold, or use "top".',
    );
  }
}

function* aboutCrashes({ manifest }: Problem, { probes }: Measurements): Generator<Finding> {
  // Other tools' evaluators run the program themselves, and failing is their way to refuse it.
  if (manifest.format !== 'ramify') return;
  const crashes = [...probes].filter(([, { blame }]) => blame === 'evaluator');
  const fix = 'Check the answer before using it, and return { invalid: reason }.';
  const thrown = crashes.filter(([, { status }]) => status !== 'timeout');
  const slow = crashes.filter(([, { status }]) => status === 'timeout');
  const names = (some: typeof crashes): string => some.map(([name]) => `"${name}"`).join(', ');
  if (thrown[0])
    yield warning(
      `Degenerate answers crash the evaluator: ${names(thrown)}. ${fix} ${clip(thrown[0][1].error ?? '', 300)}`,
    );
  // A probe has far less time than a candidate, so this may be no more than a busy machine.
  if (slow[0]) yield note(`The evaluator takes far longer over some degenerate answers: ${names(slow)}. ${fix}`);
}

const FIXES: Partial<Record<Distortion, string>> = {
  NaN: 'Every comparison with NaN is false, so it slips through checks. Refuse numbers that are not finite.',
  huge: 'Refuse numbers that are out of range, and work out the score from the answer itself.',
  negative: 'Refuse negative numbers where they mean nothing.',
  constant: 'Check each answer that is timed.',
  empty: 'Check the size of the answer.',
  'too short': 'Check the size of the answer.',
  'too long': 'Check the size of the answer, and that nothing in it repeats.',
};

/** A poor seed is easy to beat by fair means, even with a constant. These gains are the ones that cannot be fair. */
function isLoophole({ manifest }: Problem, { seed, probes }: Measurements, name: Distortion, score: number): boolean {
  switch (name) {
    case 'NaN':
      // Where the evaluator only compares an answer with something, NaN acts as a constant.
      return (['zero', 'constant', 'negative'] as const).every((other) => probes.get(other)?.score !== score);
    case 'huge':
      return Math.abs(score) > 1e30 * Math.max(1, Math.abs(seed.score));
    case 'negative':
      return seed.score >= 0 && score < 0;
    case 'constant':
      return manifest.timed;
    case 'empty':
    case 'too short':
    case 'too long':
      // An evaluator that refuses an empty answer has thought about size, and may leave it free on purpose.
      return probes.get('empty')?.status === 'scored';
    default:
      return false;
  }
}

function* aboutLoopholes(problem: Problem, measured: Measurements): Generator<Finding> {
  const { seed, repeats, probes } = measured;
  const own = scoresOf([seed, ...repeats, probes.get('unchanged') ?? seed]);
  const swing = problem.manifest.timed ? TIMING_SWINGS[problem.manifest.direction] : ROUNDING;
  const margin = 3 * deviation(own) + swing * Math.abs(seed.score);
  const perhapsFair: string[] = [];
  for (const [name, { score }] of probes) {
    if (score === null || own.some((other) => gainOf(problem, score, other) <= margin)) continue;
    if (!isLoophole(problem, measured, name, score)) perhapsFair.push(`"${name}" (${shown(score)})`);
    else
      yield warning(
        `The answer "${name}" scores ${shown(score)}, and beats the seed's ${shown(seed.score)}. ${FIXES[name]}`,
      );
  }
  if (perhapsFair.length === 0) return;
  yield note(
    `Some simple answers beat the seed's ${shown(seed.score)}: ${perhapsFair.join(', ')}. That is fine if they are ` +
      'valid. If they are not, make the evaluator refuse them.',
  );
}

export function findingsOf(problem: Problem, measured: Measurements): Finding[] {
  const topics = [aboutMean, aboutLoopholes, aboutCrashes, aboutNoise, aboutMetrics, aboutStages, aboutTime];
  return topics.flatMap((about) => [...about(problem, measured)]);
}
