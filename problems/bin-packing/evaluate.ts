import type { Context, Invalid, Verdict } from 'ramify/evaluator';
import type { Instance } from './formats.ts';
import { instancesOf, type Params } from './instances.ts';
import { excessOf, feedbackOn, pictureOf, type Packing } from './report.ts';

interface Packer {
  start(capacity: number): unknown;
  place(item: number): unknown;
}

/** As a share of the capacity. It lets decimal sizes fill a bin exactly, though their sum is rounded. */
const ROUNDING = 1e-12;

/** Each item is a call of its own, so that the program cannot see the ones to come. */
function pack(program: Packer, instance: Instance): Packing | Invalid {
  const { name, capacity, items } = instance;
  const spaces: number[] = [];
  program.start(capacity);
  for (const item of items) {
    const bin = program.place(item);
    if (typeof bin !== 'number' || !Number.isInteger(bin) || bin < 0 || bin > spaces.length) {
      const answer = typeof bin === 'number' ? bin : `a value of type ${bin === null ? 'null' : typeof bin}`;
      return { invalid: `In ${name}, place(${item}) returned ${answer}. Return an index from 0 to ${spaces.length}.` };
    }
    const space = spaces[bin] ?? capacity;
    if (item > space + ROUNDING * capacity)
      return { invalid: `In ${name}, place(${item}) chose bin ${bin}, which has only ${space} free.` };
    spaces[bin] = space - item;
  }
  const total = items.reduce((sum, item) => sum + item, 0);
  return { ...instance, spaces, bound: Math.ceil((total / capacity) * (1 - ROUNDING)) };
}

export function evaluate(program: Packer, context: Context<Packer, Params>): Verdict {
  const wanted = [...instancesOf(context).entries()].filter(([index]) => context.cases?.includes(`${index}`) ?? true);
  const packings: Packing[] = [];
  for (const [, instance] of wanted) {
    const packing = pack(program, instance);
    if ('invalid' in packing) return packing;
    packings.push(packing);
  }
  return {
    score: excessOf(packings),
    metrics: {
      bins: packings.reduce((sum, { spaces }) => sum + spaces.length, 0),
      lowerBound: packings.reduce((sum, { bound }) => sum + bound, 0),
    },
    cases: Object.fromEntries(wanted.slice(0, 1000).map(([index], at) => [index, excessOf([packings[at]!])])),
    feedback: feedbackOn(packings),
    picture: pictureOf(packings[0]!),
  };
}
