import type { Context, Timing, Verdict } from 'ramify/evaluator';
import { type Args, isAllowed, NAME, smallInput, TESTS, WORKLOADS } from './inputs.ts';
import { shrink } from './shrink.ts';
import { same, show } from './values.ts';

type Program = Record<typeof NAME, (...args: Args) => unknown>;

const RANDOM_TESTS = 200;

/** Short calls need more rounds, and vary so much that only a speed-up wholly below `SLOWER` is a sure loss. */
const SHORT_ROUNDS = 40;
const SLOWER = 0.7;

/** On a busy machine V8 may optimise one side later than the other, so a loss must show in each of these timings. */
const ATTEMPTS = 3;

export function evaluate(program: Program, context: Context<Program>): Verdict {
  const original = context.reference();

  /** What is wrong with the program's answer, if anything. */
  function faultOn(args: Args, expected = original[NAME](...args)): string | undefined {
    try {
      const answer = program[NAME](...args);
      return same(answer, expected) ? undefined : `should return ${show(expected)}, but returned ${show(answer)}`;
    } catch (error) {
      return `should return ${show(expected)}, but failed: ${(error as Error).message}`;
    }
  }

  function report(args: Args, fault: string): string {
    const smallest = shrink(args, (simpler) => isAllowed(simpler) && faultOn(simpler) !== undefined);
    return `${NAME}(${smallest.map((arg) => show(arg)).join(', ')}) ${faultOn(smallest) ?? fault}`;
  }

  const randomTests = Array.from({ length: RANDOM_TESTS }, (_, index) => ({
    args: smallInput(context.random, Math.floor(index / 5)),
    answer: undefined,
  }));
  for (const { args, answer } of [...TESTS, ...randomTests]) {
    const fault = faultOn(args, answer);
    if (fault) return { invalid: report(args, fault) };
  }

  const timings: (Timing & { name: string })[] = [];
  for (const [name, input] of Object.entries(WORKLOADS)) {
    const isScored = timings.length === 0;
    const time = (): ReturnType<typeof context.time> =>
      context.time({
        call: NAME,
        input: () => input(context.random),
        check: (answer, expected, args) =>
          same(answer, expected) ? undefined : report(args, 'gave a wrong answer while it was being timed'),
        rounds: isScored ? undefined : SHORT_ROUNDS,
      });
    const isLoss = ({ interval }: Timing): boolean => !isScored && interval[1] < SLOWER;
    let timing = time();
    for (let attempt = 1; attempt < ATTEMPTS && !('invalid' in timing) && isLoss(timing); attempt++) timing = time();
    if ('invalid' in timing) return timing;
    if (isLoss(timing)) return { invalid: `No workload may get slower. ${describe({ name, ...timing })}` };
    timings.push({ name, ...timing });
  }

  const { speedup, interval, milliseconds } = timings[0]!;
  const caveat = timings.length === 1 ? ['Only one workload is timed, so other inputs may have become slower.'] : [];
  return {
    score: speedup,
    interval,
    metrics: { milliseconds },
    feedback: [`All ${TESTS.length + RANDOM_TESTS} tests pass.`, ...timings.map(describe), ...caveat].join(' '),
  };
}

function describe({ name, milliseconds, referenceMilliseconds }: Timing & { name: string }): string {
  return `A ${name} input takes ${milliseconds.toPrecision(3)} ms, against ${referenceMilliseconds.toPrecision(3)} ms for the original.`;
}
