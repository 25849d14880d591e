import type { Data } from 'ramify/evaluator';
import { faultOf, lengthOf, WEIGHTS, type Instance, type Point } from './instance.ts';

/** The instances in `data/` for a split. Those in `data/test/` are held out; without any, both splits get the rest. */
export function ownInstances(data: Data, split: 'train' | 'test'): Instance[] {
  const files = data.list().filter((path) => !/readme|licen[cs]e|\.md$/i.test(path));
  const paths = files.filter((path) => /\.tsp$/i.test(path)).sort();
  if (paths.length === 0 && files.length > 0)
    throw new Error(`data/ holds ${files[0]}, but no .tsp file. Add instances in TSPLIB's format, unpacked.`);

  const heldOut = paths.filter((path) => path.startsWith('test/'));
  const chosen = split === 'test' && heldOut.length > 0 ? heldOut : paths.filter((path) => !heldOut.includes(path));
  const lists = files.filter((path) => /optima\.json$/i.test(path));
  const optima = new Map(lists.flatMap((path) => reading(path, () => readOptima(data.json(path)))));
  return chosen.map((path) => {
    const name = path.slice(0, -'.tsp'.length);
    const instance = { name, ...reading(path, () => readInstance(data.text(path))) };
    const tour = files.find((file) => file.toLowerCase() === `${name}.opt.tour`.toLowerCase());
    const optimum = tour
      ? reading(tour, () => lengthOf(instance, readTour(data.text(tour), instance.points.length)))
      : (optima.get(name) ?? optima.get(name.split('/').at(-1)!));
    return { ...instance, optimum };
  });
}

/** A fault in the data is the problem's, not the program's, so it is thrown, with the file's name. */
function reading<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (cause) {
    throw new Error(`data/${path}: ${(cause as Error).message}.`, { cause });
  }
}

function header(text: string, key: string): string | undefined {
  return new RegExp(`^[ \\t]*${key}[ \\t]*:[ \\t]*(\\S+)`, 'im').exec(text)?.[1]?.toUpperCase();
}

/** The lines of a section, which ends at the next keyword. */
function section(text: string, key: string): string[] {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  const start = lines.findIndex((line) => line.toUpperCase().startsWith(key));
  if (start < 0) throw new Error(`there is no ${key}`);
  const end = lines.findIndex((line, index) => index > start && /^(EOF|[A-Z_]+_SECTION)\b/i.test(line));
  return lines.slice(start + 1, end < 0 ? undefined : end).filter(Boolean);
}

function readInstance(text: string): Pick<Instance, 'points' | 'weight'> {
  const type = header(text, 'TYPE') ?? 'TSP';
  if (type !== 'TSP') throw new Error(`TYPE ${type} is not supported; only TSP is`);
  if (/^\s*FIXED_EDGES/im.test(text)) throw new Error('fixed edges are not supported; remove their section');
  const kind = header(text, 'EDGE_WEIGHT_TYPE');
  const weight = Object.entries(WEIGHTS).find(([name]) => name === kind)?.[1];
  if (!weight) {
    const fault = kind ? `${kind} is not supported` : 'is missing';
    throw new Error(`EDGE_WEIGHT_TYPE ${fault}; use one of ${Object.keys(WEIGHTS).join(', ')}`);
  }

  const points = section(text, 'NODE_COORD_SECTION').map((line, index): Point => {
    const fields = line.split(/\s+/).map((field) => Number(field.replace(/^(-?\d+),(?!\d{3}$)/, '$1.')));
    if (fields.length !== 3 || fields[0] !== index + 1 || !fields.every(Number.isFinite))
      throw new Error(`expected city ${index + 1} and its two coordinates, as in "${index + 1} 5.5 7", not "${line}"`);
    return [fields[1]!, fields[2]!];
  });
  const dimension = header(text, 'DIMENSION');
  if (dimension && Number(dimension) !== points.length)
    throw new Error(`DIMENSION is ${dimension}, but ${points.length} cities are listed`);
  if (points.length < 3) throw new Error('a tour needs at least 3 cities');
  return { points, weight };
}

function readTour(text: string, count: number): number[] {
  const numbers = section(text, 'TOUR_SECTION').flatMap((line) => line.split(/\s+/).map(Number));
  const cities = numbers.includes(-1) ? numbers.slice(0, numbers.indexOf(-1)) : numbers;
  const fault = faultOf(cities, count, 1);
  if (fault) throw new Error(fault);
  return cities.map((city) => city - 1);
}

/** Lengths by name, or `{ instances: [{ name, optimal_length }] }`. */
function readOptima(json: unknown): [string, number][] {
  const listed = (json as { instances?: { name: string; optimal_length: number }[] } | null)?.instances;
  const entries: [string, number][] = Array.isArray(listed)
    ? listed.map((item) => [item?.name, item?.optimal_length])
    : Object.entries(json ?? {});
  if (entries.length === 0 || !entries.every(([, length]) => Number.isFinite(length) && length > 0))
    throw new Error('expected positive lengths by instance name, as in { "depots": 5120 }');
  return entries;
}
