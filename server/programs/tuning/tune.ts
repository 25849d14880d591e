import type { Random } from '../../random.ts';
import { type Edit, edited } from '../mutations/code.ts';
import { type Constant, constantsOf, setting } from '../mutations/constants.ts';
import type { Child } from '../mutations/mutate.ts';
import type { Program } from '../program.ts';
import { Cma } from './cma.ts';
import { type Measure, Trials, type TuningOptions } from './trials.ts';

/** The first step, as a share of each constant. */
const SIGMA = 0.25;
const MOST_CONSTANTS = 80;

/** As many as the allowance can learn something about. Counts, zeros and the bounds of loops come last. */
function chosen(constants: Constant[], evaluations: number, random: Random): Constant[] {
  const doubt = ({ whole, steers, value }: Constant): number =>
    Number(whole) + Number(value === 0) + 2 * Number(steers);
  const room = Math.min(MOST_CONSTANTS, Math.max(2, Math.floor(evaluations / 5)));
  const ranked = random.sample(constants, constants.length).sort((a, b) => doubt(a) - doubt(b));
  return ranked.slice(0, room);
}

/** A coordinate is the logarithm of a factor, so that constants of all sizes move alike and keep their signs. */
function moved(constant: Constant, coordinate: number, spread: number): Edit {
  const { value, whole } = constant;
  const digits = Math.min(15, Math.max(3, 1 + Math.ceil(-Math.log10(spread / 2))));
  // A small integer would never leave its place by a share of itself.
  if (whole && value < 3) return setting(constant, value + 2 * coordinate, digits);
  return setting(constant, value === 0 ? coordinate : value * Math.exp(coordinate), digits);
}

/** Looks for better values of the numbers in the evolve blocks, by CMA-ES. Undefined if it finds none. */
export async function tune(program: Program, measure: Measure, options: TuningOptions): Promise<Child | undefined> {
  const { evaluations, random, enforceBlocks } = options;
  let constants = chosen(constantsOf(program, enforceBlocks), evaluations, random);
  if (constants.length === 0) return undefined;
  const trials = new Trials(program, measure, options);
  const cma = new Cma(constants.length, SIGMA);
  let best: { fitness: number; edits: Edit[] } = { fitness: options.fitness, edits: [] };

  // Samples that were measured before cost nothing, so the allowance alone would not end the loop.
  for (let generation = 0; generation < evaluations && !trials.spent; generation++) {
    const samples = cma.ask(random).map((sample) => {
      const edits = constants.map((constant, axis) => moved(constant, sample.point[axis] ?? 0, cma.spread(axis)));
      return { ...sample, edits };
    });
    const fitnesses = await trials.all(samples.map(({ edits }) => edited(program, edits)));
    const ranked = samples
      .map((sample, index) => ({ ...sample, fitness: fitnesses[index] ?? -Infinity }))
      .sort((a, b) => Number(b.fitness > a.fitness) - Number(b.fitness < a.fitness));
    const [top = best] = ranked;
    if (top.fitness > best.fitness) best = top;

    if (top.fitness > -Infinity) {
      cma.tell(ranked);
      if (top.fitness === ranked.at(-1)?.fitness && cma.spread(0) < 1) cma.rescale(1.5);
    } else if (constants.some(({ value, whole }) => Number.isInteger(value) && !whole && generation === 0)) {
      // All failed: perhaps the evaluator wants integers where the code does not show it.
      constants = constants.map((constant) => ({
        ...constant,
        whole: !constant.needsPoint && Number.isInteger(constant.value),
      }));
    } else cma.rescale(0.3);
  }
  if (best.edits.length === 0) return undefined;
  return { program: edited(program, best.edits), idea: ideaOf(program, best.edits) };
}

function ideaOf(program: Program, edits: Edit[]): string {
  const changes = edits
    .toSorted((a, b) => a.start - b.start)
    .map(({ path, start, end, text }) => [program.files[path]?.slice(start, end), text.trim()])
    .filter(([before, after]) => before !== after)
    .map((change) => change.join(' to '));
  return `Tune ${changes.slice(0, 6).join(', ')}${changes.length > 6 ? `, and ${changes.length - 6} more` : ''}`;
}
