import type { Context, Verdict } from 'ramify/evaluator';
import { BOUNDS, peak, type Measured } from './bounds.ts';
import { draw } from './picture.ts';

interface Program {
  construct(): unknown;
}

interface Params {
  bound: keyof typeof BOUNDS;
  maxSteps: number;
}

/** More numbers than this could pass the size limit of an artifact. */
const ARTIFACT_STEPS = 300_000;

export function evaluate(program: Program, { params: { bound, maxSteps } }: Context<Program, Params>): Verdict {
  const answer = program.construct() as number[];
  const isList = Array.isArray(answer) || ArrayBuffer.isView(answer);
  if (!isList || !(answer.length >= 1 && answer.length <= maxSteps)) {
    const got = isList ? `an array of ${answer.length}` : typeof answer;
    return { invalid: `construct() must return an array of 1 to ${maxSteps} heights, not ${got}.` };
  }
  const malformed = [...answer].findIndex((height) => !Number.isFinite(height));
  if (malformed >= 0) return { invalid: `Height ${malformed} is not a finite number.` };

  const measured = BOUNDS[bound](Float64Array.from(answer));
  if ('invalid' in measured) return measured;
  const { score, heights, curve } = measured;
  const [tallest, top] = [peak(heights), peak(curve)];
  const metrics = {
    log2Steps: Math.log2(heights.length),
    emptyShare: share(heights, (height) => Math.abs(height) < 0.001 * tallest),
    plateauShare: share(curve, (value) => Math.abs(value) > 0.999 * top),
  };
  const artifact = heights.length <= ARTIFACT_STEPS ? heights : undefined;
  const lost = artifact ? '' : ` Over ${ARTIFACT_STEPS} steps are too many to pass on as warmStart.`;
  return { score, metrics, feedback: advice(measured, metrics.plateauShare) + lost, picture: draw(measured), artifact };
}

function share(values: Float64Array, test: (value: number) => boolean): number {
  return values.reduce((count, value) => count + Number(test(value)), 0) / values.length;
}

function advice({ heights, curve }: Measured, plateauShare: number): string {
  const top = peak(curve);
  const where = curve.findIndex((value) => Math.abs(value) === top);
  const tenths = Array.from({ length: 10 }, (_, tenth) => {
    const part = curve.subarray(Math.floor((tenth * curve.length) / 10), Math.ceil(((tenth + 1) * curve.length) / 10));
    return (peak(part) / top).toFixed(3);
  });
  return (
    `Steps: ${heights.length}. The convolution peaks at entry ${where} of ${curve.length}, ` +
    `and ${(100 * plateauShare).toFixed(1)}% of its entries are within 0.1% of the peak. ` +
    `From left to right, each tenth of it reaches this share of the peak: ${tenths.join(', ')}.`
  );
}
