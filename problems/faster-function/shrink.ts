/** How much input may be tried in all, in characters of JSON, so that shrinking ends well within the time limit. */
const EFFORT = 1_000_000;
const COST_OF_A_CALL = 200;

/** Makes failing arguments simpler, one step at a time, for as long as they still fail. */
export function shrink<Args extends unknown[]>(args: Args, fails: (args: Args) => boolean): Args {
  let effort = EFFORT;
  const stepFrom = (current: Args): Args | undefined => {
    for (const simpler of withSimplerItem(current) as Iterable<Args>) {
      effort -= COST_OF_A_CALL + (JSON.stringify(simpler)?.length ?? 0);
      if (effort < 0) return undefined;
      if (fails(simpler)) return simpler;
    }
    return undefined;
  };
  let smallest = args;
  for (let next = stepFrom(args); next; next = stepFrom(next)) smallest = next;
  return smallest;
}

/** Simpler values of the same type, the boldest first. */
function* simplerThan(value: unknown): Iterable<unknown> {
  if (typeof value === 'number') {
    if (Math.abs(value) > 2) yield Math.sign(value);
    if (!Number.isInteger(value)) yield Math.trunc(value) || 0;
    else for (let step = value; step !== 0; step = Math.trunc(step / 2)) yield value - step;
  } else if (typeof value === 'string') {
    for (const characters of shorter([...value])) yield characters.join('');
  } else if (Array.isArray(value)) {
    yield* shorter(value);
    yield* withSimplerItem(value);
  } else if (value?.constructor === Object) {
    for (const [key, item] of Object.entries(value)) {
      for (const simpler of simplerThan(item)) yield { ...value, [key]: simpler };
    }
  }
}

function* shorter<Item>(items: Item[]): Iterable<Item[]> {
  for (let cut = items.length; cut > 0; cut >>= 1) {
    for (let at = 0; at + cut <= items.length; at += cut) yield items.toSpliced(at, cut);
  }
}

function* withSimplerItem(items: unknown[]): Iterable<unknown[]> {
  for (const [index, item] of items.entries()) {
    for (const simpler of simplerThan(item)) yield items.with(index, simpler);
  }
}
