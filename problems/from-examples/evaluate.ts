import type { Context, Verdict } from 'ramify/evaluator';

interface Program {
  solve(...args: unknown[]): unknown;
}

interface Example {
  args: unknown[];
  answer: unknown;
}

/** Examples take these roles in turn, in the order of the file. */
const ROLES = ['shown', 'unseen', 'test', 'shown', 'unseen'] as const;
const FAILURES_SHOWN = 12;

export function evaluate(program: Program, context: Context<Program>): Verdict {
  const examples = readExamples(context);
  const kinds = new Set(examples.map(({ answer }) => kindOf(answer)));
  const results = examples
    .map((example, index) => ({ ...example, index, role: ROLES[index % ROLES.length] }))
    .filter(({ role }) => (role === 'test') === (context.split === 'test'))
    .map((example) => ({ ...example, ...attempt(program, example) }));

  const failures = results
    .filter(({ right, role }) => !right && role !== 'unseen')
    .map(
      ({ args, answer, outcome }) =>
        `solve(${args.map((arg) => show(arg)).join(', ')}) should return ${show(answer)}, but ${outcome}`,
    );
  if (!results.some(({ kind }) => kinds.has(kind))) {
    return { invalid: `No answer is of the right type (${[...kinds].join(' or ')}). ${failures[0]}` };
  }

  const share = (wanted: (typeof ROLES)[number]): number => {
    const some = results.filter(({ role }) => role === wanted);
    return some.filter(({ right }) => right).length / some.length;
  };
  if (context.split === 'test') return share('test');

  const [shown, unseen] = [share('shown'), share('unseen')];
  const advice = unseen < 1 ? 'Some of the others fail: think of inputs that you have not seen.' : 'So are all others.';
  return {
    score: Math.min(shown, unseen),
    metrics: { shown, unseen },
    cases: Object.fromEntries(results.map(({ index, right }) => [`example ${index + 1}`, Number(right)])),
    feedback:
      failures.length > 0
        ? [`${failures.length} of the examples that may be shown fail:`, ...failures.slice(0, FAILURES_SHOWN)].join(
            '\n',
          )
        : `Every example that may be shown is right. ${advice}`,
  };
}

/** A throw costs only its own example. */
function attempt(program: Program, { args, answer }: Example): { right: boolean; kind: string; outcome: string } {
  try {
    const given = program.solve(...args);
    return { right: textOf(given) === textOf(answer), kind: kindOf(given), outcome: `returned ${show(given)}` };
  } catch (error) {
    return { right: false, kind: 'error', outcome: `failed: ${(error as Error).message}` };
  }
}

function readExamples({ data }: Context<Program>): Example[] {
  const examples = data.json('examples.json');
  const form = '{ "args": [...], "answer": ... }';
  if (!Array.isArray(examples) || examples.length < ROLES.length) {
    throw new Error(`data/examples.json must be a list of at least ${ROLES.length} examples, each ${form}.`);
  }
  const odd = examples.findIndex((example) => !Array.isArray(example?.args) || !('answer' in example));
  if (odd >= 0) throw new Error(`Example ${odd + 1} of data/examples.json must have the form ${form}.`);
  return examples;
}

/** JSON with sorted keys and without rounding errors, so that equal answers have equal text. */
function textOf(value: unknown): string {
  const tidy = (_key: string, item: unknown): unknown => {
    if (typeof item === 'number' && !Number.isFinite(item)) return `<${item}>`;
    if (typeof item === 'number') return Number.isInteger(item) ? item : Number(item.toPrecision(12));
    if (item === undefined) return '<undefined>';
    return kindOf(item) === 'object'
      ? Object.fromEntries(Object.entries(item!).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  };
  try {
    return JSON.stringify(value, tidy);
  } catch {
    return '<not JSON>';
  }
}

function show(value: unknown): string {
  return textOf(value).replace(/^(.{300}).+/, '$1…');
}

function kindOf(value: unknown): string {
  if (value === null || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  return Array.isArray(value) ? 'array' : typeof value;
}
