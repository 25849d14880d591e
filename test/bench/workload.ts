/** The work that every speed benchmark does: a 60-line program, a trivial evaluator, and a scripted model. */
import { Random } from '../../server/random.ts';
import { startModelServer, type ModelServer } from '../support/model-server.ts';

export interface Load {
  candidates: number;
  inFlight: number;
  replyMs: number;
}

export const DESCRIPTION = 'Choose RATE so that run() returns a value close to 100.';

const STEPS = Array.from({ length: 17 }, (_, index) => index + 1);

export const TYPESCRIPT = {
  seed: [
    '// EVOLVE-BLOCK-START',
    'const RATE = 0.5;',
    '',
    ...STEPS.map((n) => `function step${n}(x: number): number {\n  return x + RATE * ${n} - ${n % 3};\n}`),
    'export function run(): number {',
    `  const steps = [${STEPS.map((n) => `step${n}`).join(', ')}];`,
    '  return steps.reduce((x, step) => step(x), 0);',
    '}',
    '// EVOLVE-BLOCK-END',
    '',
  ].join('\n'),
  evaluator: 'export const evaluate = (program) => 1 / (1 + Math.abs(program.run() - 100));\n',
};

export const PYTHON = {
  seed: [
    '# EVOLVE-BLOCK-START',
    'RATE = 0.5',
    '',
    ...STEPS.map((n) => `def step${n}(x: float) -> float:\n    return x + RATE * ${n} - ${n % 3}\n`),
    'def run() -> float:',
    '    x = 0.0',
    `    for step in [${STEPS.map((n) => `step${n}`).join(', ')}]: x = step(x)`,
    '    return x',
    '# EVOLVE-BLOCK-END',
    '',
  ].join('\n'),
  evaluator: [
    'import runpy',
    'def evaluate(path: str) -> dict[str, float]:',
    '    return {"combined_score": 1 / (1 + abs(runpy.run_path(path)["run"]() - 100))}',
    '',
  ].join('\n'),
};

export interface ConstantChanger extends ModelServer {
  replyMs: number;
  /** When each request came, by `performance.now()`. Empty it to start a new count. */
  arrivals: number[];
}

/** Answers with an edit that gives the last program in the prompt another constant. No model is behind it. */
export async function startConstantChanger(): Promise<ConstantChanger> {
  const random = new Random('constants');
  const state = { replyMs: 0, arrivals: [] as number[] };
  const server = await startModelServer(
    ({ text }) => {
      state.arrivals.push(performance.now());
      const line = text.match(/^(const )?RATE = [\d.]+;?$/gm)?.at(-1) ?? '';
      const changed = line.replace(/[\d.]+/, random.next().toFixed(12));
      const edit = `<<<<<<< SEARCH\n${line}\n=======\n${changed}\n>>>>>>> REPLACE`;
      return { text: `Another rate.\n\n${edit}`, delayMs: state.replyMs };
    },
    { keepRequests: false },
  );
  return Object.assign(state, server);
}
