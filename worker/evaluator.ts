/** Types for people who write evaluators: `import type { Context, Verdict } from 'ramify/evaluator'`. */

/** What `evaluate` returns. A bare number is short for `{ score }`. */
export type Verdict = number | Scored | Invalid;

export interface Scored {
  /** Must be finite. */
  score: number;
  /** The 95% interval of the score, as `context.time` gives it. */
  interval?: [number, number];
  metrics?: Record<string, number>;
  /** What the model should know to do better. */
  feedback?: string;
  /** Scores of single cases, as a list or by name. */
  cases?: number[] | Record<string, number>;
  /** What went wrong in single cases, named as in `cases`. The strategy `gepa` shows a few of them in full. */
  caseFeedback?: (string | undefined)[] | Record<string, string | undefined>;
  /** An SVG document. */
  picture?: string;
  /** Plain data that a child may start from. */
  artifact?: unknown;
  /** Up to 1,000 calls of the function that `regress` in problem.yaml names. Those for the seed are used. */
  examples?: Example[];
  /** Numbers that the evaluator has fitted. Downloads have them in the program's array `FITTED`. */
  fitted?: number[];
}

/** A call, and what it should return. */
export interface Example {
  args: (number | Record<string, number>)[];
  answer: number;
}

export interface Invalid {
  /** Why the program's answer is refused. The model reads this. */
  invalid: string;
}

/** A row of a table, by column name. Numbers are parsed, and an empty cell is null. */
export type Row = Record<string, string | number | null>;

/** Readers for the problem's `data/` folder. Paths are relative to it. */
export interface Data {
  list(): string[];
  text(path: string): string;
  bytes(path: string): Uint8Array;
  json(path: string): unknown;
  csv(path: string): Row[];
}

/** A function that the program may call when it is given one as an argument. */
export type Callback<Args extends unknown[], Value> = ((...args: Args) => Value) & { readonly calls: number };

export interface Race<Args extends unknown[], Value> {
  /** The export to time, in the program and in the reference. */
  call: string;
  /** The arguments of one round. Make them new each round, so that a cache gains nothing. */
  input(round: number): Args;
  /** Judges each answer of the program, outside the timed span. Returns the reason if it is wrong. */
  check?(answer: Value, expected: Value, args: Args): string | undefined;
  /** At least 3, and 12 unless given. The first fifth warm both sides up, and are checked but not timed. */
  rounds?: number;
}

export interface Timing {
  /** The reference's time over the program's: the median over the rounds. */
  speedup: number;
  /** The 95% interval of `speedup`. */
  interval: [number, number];
  /** The median of one call. */
  milliseconds: number;
  /** `speedup` times `milliseconds`. */
  referenceMilliseconds: number;
}

/** What stands for a program that is text. */
export interface Text {
  /** Its only file, or else `index.md` or the first. */
  text: string;
  files: Record<string, string>;
}

export interface ChatMessage {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface Context<Program = unknown, Params = Record<string, unknown>> {
  split: 'train' | 'test';
  /** The name of a screening stage, or `full`. */
  stage: string;
  /** Where given, only the cases of these names need to be scored. */
  cases?: string[];
  seed: number;
  /** Uniform in [0, 1), and fixed by `seed`. */
  random(): number;
  params: Params;
  data: Data;
  /** A model's answer. Needs `ask` in problem.yaml. Questions that are awaited together are sent side by side. */
  ask(prompt: string | ChatMessage[]): Promise<string>;
  /** The text of the program's files, by path. */
  source(): Record<string, string>;
  /** A new instance of the program, with none of the state of the others. */
  fresh(): Program;
  /** An instance of `reference.ts`, or of the seed where the problem has none. */
  reference(): Program;
  /** Makes many calls of one export in one crossing. The program sees all their arguments at once. */
  batch<Value = unknown>(call: string, argumentLists: unknown[][]): Value[];
  /** Lets the program query `fn`. Values are copied, calls are counted, and one past `limit` fails the program. */
  callback<Args extends unknown[], Value>(fn: (...args: Args) => Value, limit?: number): Callback<Args, Value>;
  /** Times the program against the reference, in alternating order, by the host's clock. */
  time<Args extends unknown[], Value>(race: Race<Args, Value>): Timing | Invalid;
  /** Records a value for the model to see, and returns it. */
  trace<Value>(label: string, value: Value): Value;
}
