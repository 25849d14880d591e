export interface Instance {
  name: string;
  capacity: number;
  items: number[];
}

type Unchecked = Partial<Record<keyof Instance, unknown>> | null;

const FORMATS = 'Give an OR-Library text file, or JSON such as [{ "capacity": 150, "items": [42, 69, 67] }].';

/** One instance, a list of them, or `{ instances }`. */
function fromJson(text: string): Unchecked[] {
  const value = JSON.parse(text) as { instances?: unknown };
  return [value.instances ?? value].flat() as Unchecked[];
}

/** The number of instances; then for each its name, capacity, number of items, best known number of bins, and items. */
function fromOrLibrary(text: string): Unchecked[] {
  const words = text.split(/\s+/);
  const count = Number(words[0]);
  if (!Number.isInteger(count)) throw new Error('it does not start with the number of instances');
  const instances: Unchecked[] = [];
  for (let at = 1; at < words.length;) {
    const [name, capacity, length] = words.slice(at, at + 3);
    const items = words.slice(at + 4, at + 4 + Number(length)).map(Number);
    if (items.length !== Number(length)) throw new Error(`${name} has ${items.length} items, not ${length ?? 'some'}`);
    instances.push({ name, capacity: Number(capacity), items });
    at += 4 + items.length;
  }
  if (instances.length !== count) throw new Error(`it announces ${count} instances and holds ${instances.length}`);
  return instances;
}

function isPositive(value: unknown): value is number {
  return Number.isFinite(value) && (value as number) > 0;
}

function checked(instance: Unchecked, index: number): Instance {
  const { name, capacity, items } = instance ?? {};
  const label = typeof name === 'string' ? name : `instance ${index + 1}`;
  if (!isPositive(capacity)) throw new Error(`${label} needs a capacity above 0`);
  if (!Array.isArray(items) || items.length === 0) throw new Error(`${label} needs a list of items`);
  const bad = items.findIndex((item) => !isPositive(item) || item > capacity);
  if (bad >= 0) throw new Error(`item ${bad + 1} of ${label} must be a number above 0 and at most ${capacity}`);
  return { name: label, capacity, items: items as number[] };
}

export function readInstances(path: string, content: string): Instance[] {
  const text = content.trim();
  try {
    const instances = (/^[[{]/.test(text) ? fromJson(text) : fromOrLibrary(text)).map(checked);
    if (instances.length === 0) throw new Error('it holds no instances');
    return instances.map((instance) => ({ ...instance, name: `${path}: ${instance.name}` }));
  } catch (error) {
    throw new Error(`data/${path} cannot be read: ${(error as Error).message}. ${FORMATS}`, { cause: error });
  }
}
