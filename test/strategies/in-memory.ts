/** Searches with the real loop and parts, but no database, HTTP or sandbox, so that hundreds of steps take a moment. */
import { textOf } from '../../server/models/model.ts';
import { readProblem } from '../../server/problems/read.ts';
import { newSearch } from '../../server/search/blueprint.ts';
import { Breeder } from '../../server/search/breeder.ts';
import { Notes } from '../../server/search/notes.ts';
import { Population } from '../../server/search/population.ts';
import { Recorder } from '../../server/search/recorder.ts';
import { Run } from '../../server/search/run.ts';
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

/** Runs a search to its end. One step at a time, unless `concurrency` says otherwise. */
export async function searchInMemory({
  problem = toyProblem(),
  scorer = toyScorer(),
  script,
  catalog = {},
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
  const row = newSearch({ problem: 'toy', concurrency: 1, seed: 1, ...request }, problem, [model], scorer.capacity);
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const journal = {
    outage: null,
    put: () => row.status !== 'running' && finish(),
    commit: async () => {},
    patiently: (query) => query(),
  };
  const store = { journal, history: { notesElsewhere: async () => [] } };
  const recorder = new Recorder(store, row);
  recorder.admit({ operator: 'seed', program: problem.seed });
  const run = new Run(recorder, { store, catalog, scorer, problem, version: 1, noisy: false, models: [model] });
  await run.start();
  await finished;
  await run.close(0);
  if (row.status !== 'completed') throw new Error(`The search is ${row.status}: ${row.reason}`);
  const { population, notes } = recorder;
  return {
    run,
    row,
    notes,
    population,
    islands: run.workshop.breeder.world.islands,
    children: population.candidates.slice(1),
    calls,
    /** Requests for code, and then all others. */
    prompts: calls.filter(({ text }) => asksForCode(text)),
    asides: calls.filter(({ text }) => !asksForCode(text)),
  };
}

/** The strategy as a restart would make it: from copies of the rows alone. */
export function rebuilt({ run, population, notes }) {
  const { breeder, models } = run.workshop;
  const history = {
    population: new Population(structuredClone(population.candidates)),
    notes: new Notes(structuredClone(notes.all)),
  };
  return new Breeder(breeder.settings, models, { ...breeder.world, ...history });
}
