import type { Context, Verdict } from 'ramify/evaluator';
import { lowerBound } from './bound.ts';
import { faultOf, generate, lengthOf, type Instance, type Point } from './instance.ts';
import { ownInstances } from './tsplib.ts';

interface Program {
  tour(points: Point[]): unknown;
}

type TspContext = Context<Program, { sizes: number[] }>;

interface Trip {
  instance: Instance;
  order: number[];
  length: number;
  yardstick: number;
  excess: number;
}

/** Metrics and feedback name at most this many instances; `cases` has them all. */
const NAMED = 40;

export function evaluate(program: Program, context: TspContext): Verdict {
  const trips: Trip[] = [];
  for (const instance of instancesOf(context)) {
    const { name, points, optimum } = instance;
    const yardstick = optimum ?? lowerBound(instance);
    if (yardstick === 0) throw new Error(`The edges of ${name} round to 0. Scale its coordinates up.`);

    const answer = program.tour(points);
    const fault = faultOf(answer, points.length);
    if (fault) return { invalid: `The tour of ${name} (${points.length} cities) is wrong: ${fault}.` };
    const order = [...(answer as number[])];
    const length = lengthOf(instance, order);
    trips.push({ instance, order, length, yardstick, excess: (100 * (length - yardstick)) / yardstick });
  }

  const worstFirst = trips.toSorted((a, b) => b.excess - a.excess).slice(0, NAMED);
  return {
    score: trips.reduce((sum, { excess }) => sum + excess, 0) / trips.length,
    cases: Object.fromEntries(trips.map(({ instance, excess }) => [instance.name, excess])),
    metrics: Object.fromEntries(trips.slice(0, NAMED).map((trip) => [`${trip.instance.name}.length`, trip.length])),
    feedback: [`Instances: ${trips.length}. Worst first:`, ...worstFirst.map(summary)].join('\n'),
    picture: draw(worstFirst[0]!),
  };
}

function instancesOf({ data, split, params, random }: TspContext): Instance[] {
  const own = ownInstances(data, split);
  if (own.length > 0) return own;
  // The test split takes the next draw, so that it differs even under the same seed.
  const train = generate(params.sizes, random);
  return split === 'train' ? train : generate(params.sizes, random);
}

function summary({ instance: { name, points, optimum }, length, yardstick, excess }: Trip): string {
  const against = `${optimum === undefined ? 'the lower bound' : 'the optimum'} ${yardstick}`;
  const doubt = excess < 0 ? ' The optimum given in data/ cannot be right.' : '';
  return `${name} (${points.length} cities): length ${length}, ${excess.toFixed(2)}% over ${against}.${doubt}`;
}

function draw({ instance: { points }, order }: Trip): string | undefined {
  if (points.length > 2000) return undefined;
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [left, top] = [Math.min(...xs), Math.max(...ys)];
  const scale = 400 / Math.max(Math.max(...xs) - left, top - Math.min(...ys));
  const stops = order.map(
    (city) => `${Math.round((xs[city]! - left) * scale)},${Math.round((top - ys[city]!) * scale)}`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -8 416 416">
<marker id="city" overflow="visible"><circle r="2" fill="#c2410c"/></marker>
<rect x="-8" y="-8" width="416" height="416" fill="#f8fafc"/>
<polygon points="${stops.join(' ')}" fill="none" stroke="#1d4ed8" marker-start="url(#city)" marker-mid="url(#city)"/></svg>`;
}
