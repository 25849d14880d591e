/** Searches with the real loop and parts, but no database, HTTP or sandbox, so that hundreds of steps take a moment. */
import { once } from 'node:events';
import { textOf } from '../../server/models/model.ts';
import { readProblem } from '../../server/problems/read.ts';
import { newRow } from '../../server/search/create.ts';
import { Run } from '../../server/search/engine/run.ts';
import { History } from '../../server/search/history/history.ts';
import { Notes } from '../../server/search/history/notes.ts';
import { Population } from '../../server/search/history/population.ts';
import { asksForCode, programsIn } from '../support/simulated-model.ts';

const USAGE = { inputTokens: 100, outputTokens: 20, usd: 0, estimated: false };

export const codeFor = (value, rest = '') => `export const value = ${value};${rest}\n`;
export const replyWith = (value, idea = `Try ${value}.`, rest = '') =>
  `${idea}\n\n\`\`\`ts\n${codeFor(value, rest)}\`\`\``;
const valueIn = (code) => Number(/value = (.*?);/.exec(code)?.[1]);

/** The values of a prompt's programs that stand under this heading. */
export function valuesUnder(heading, prompt) {
  return programsIn(prompt)
    .filter((shown) => shown.heading === heading)
    .map(({ program }) => valueIn(program.files[program.entry]));
}

/** A problem whose program is one number. */
export function toyProblem(manifest = {}, files = {}) {
  return readProblem({
    'problem.json': JSON.stringify({ name: 'toy', description: 'Make the value large.', heldOut: false, ...manifest }),
    ...(!Object.keys(files).some((path) => path.startsWith('seed/')) && { 'seed.ts': codeFor(0) }),
    'evaluate.ts': 'export const evaluate = (program) => program.value;',
    ...files,
  });
}

/** Reads the value off the program's text. `judge` adds to the result, or overrides it. */
export function toyScorer(judge = () => ({})) {
  return {
    capacity: 2,
    async score(job) {
      const code = job.program.files[job.program.entry];
      const value = valueIn(code);
      const outcome = Number.isNaN(value)
        ? { status: 'error', score: null, error: `Cannot read ${/value = (.*?);/.exec(code)?.[1]}`, blame: 'program' }
        : { status: 'scored', score: value, error: null, blame: null };
      const nothing = { interval: null, metrics: {}, cases: {}, feedback: null, picture: null, artifact: null };
      return { ...nothing, logs: '', trace: [], milliseconds: 1, ...outcome, ...judge(value, job) };
    },
  };
}

/** A script that gives these values as programs in turn, and what `aside` says to every other question. */
export function scripted(values, aside = () => '') {
  let [programs, asides] = [0, 0];
  return ({ text }) => {
    if (!asksForCode(text)) return aside(text, ++asides);
    const value = typeof values === 'function' ? values(++programs, text) : values[programs++];
    return String(value).includes('\n') ? value : replyWith(value);
  };
}

/** Keeps rows as a database would: as copies, which later changes in memory do not reach. */
function memoryStore(rows = { calls: new Map(), programs: new Map(), evaluations: new Map() }) {
  const keyOf = { calls: 'number', programs: 'hash', evaluations: 'id' };
  const writer = () => ({
    failed: new AbortController().signal,
    put: (table, row) => rows[table]?.set(row[keyOf[table]], { ...row }),
    commit: async () => {},
  });
  return {
    journal: { outage: null, writer, retrying: (query) => query() },
    history: {
      notesElsewhere: async () => [],
      call: async (_, number) => rows.calls.get(number),
      program: async (hash) => ({ entry: rows.programs.get(hash).entry, files: rows.programs.get(hash).files }),
      evaluation: async (id) => rows.evaluations.get(id),
    },
  };
}

/** The search as a restart would load it: from copies of the rows alone. */
export function reloaded({ run, store, row, population, notes }) {
  const copies = [new Population(structuredClone(population.candidates)), new Notes(structuredClone(notes.all))];
  return new Run(new History(store, structuredClone(row), ...copies, row.usage.calls), run.inputs);
}

/** Calls `begin`, and resolves once the search no longer runs. It must have completed, unless `mayPause`. */
export async function toEnd({ store, calls, mayPause }, run, begin) {
  const idle = once(run, 'idle');
  begin();
  await idle;
  await run.close(0);
  const { row, population, notes } = run.history;
  if (row.status !== 'completed' && !mayPause) throw new Error(`The search is ${row.status}: ${row.reason}`);
  return {
    ...{ run, store, row, notes, population, calls },
    islands: run.strategy.search.islands,
    children: population.candidates.slice(1),
    /** Requests for code, and then all others. */
    prompts: calls.filter(({ text }) => asksForCode(text)),
    asides: calls.filter(({ text }) => !asksForCode(text)),
  };
}

/** Runs a search to its end. One step at a time, unless `concurrency` says otherwise. `onStart` is given the run. */
export async function searchInMemory({
  problem = toyProblem(),
  scorer = toyScorer(),
  script,
  catalog = {},
  noise = undefined,
  mayPause = false,
  onStart = () => {},
  ...request
}) {
  const calls = [];
  const model = {
    name: 'scripted',
    weight: 1,
    price: () => 0,
    acquire: async () => () => {},
    async complete({ messages, temperature }) {
      const call = { text: messages.map(textOf).join('\n\n'), temperature };
      calls.push(call);
      return { reply: { text: await script(call), reasoning: null, flaw: null }, usage: USAGE };
    },
  };
  const row = newRow({ problem: 'toy', concurrency: 1, seed: 1, ...request }, problem, [model], scorer.capacity);
  const store = memoryStore();
  const history = new History(store, row);
  history.admit({ operator: 'seed', program: problem.seed });
  const run = new Run(history, { catalog, scorer, problem, version: 1, noise, models: [model] });
  onStart(run);
  return toEnd({ store, calls, mayPause }, run, () => run.start());
}

/** Restarts a search that has ended, and lets it go on under this budget. */
export function continued(search, budget) {
  const run = reloaded(search);
  return toEnd(search, run, () => run.resume(budget));
}
