/** Finds Python packages that a problem needs and the environment lacks, before any candidate is paid for. */
import { z } from 'zod';
import type { Failure, Harness, Program } from '../job.ts';
import type { Launcher } from './launcher.ts';
import { runSession } from './session.ts';

const Missing = z.array(z.object({ name: z.string(), place: z.string(), blame: z.enum(['program', 'evaluator']) }));
type Missing = z.infer<typeof Missing>;

const INSTALL_ADVICE = 'in a virtual environment, and set RAMIFY_PYTHON to its bin/python';

/** Reads the imports of the evaluator and the program without running either. */
export async function findMissing(
  launcher: Launcher,
  harness: Harness,
  program: Program,
  problem: string,
): Promise<Missing> {
  const execution = await launcher.workspace.withFolder(program.files, (folder) =>
    runSession(launcher, {
      argv: launcher.python('imports'),
      mounts: { '/problem': problem, '/program': folder },
      limits: { seconds: 60, memoryMb: 1024 },
      setup: {
        problem: launcher.locate('/problem', problem),
        program: launcher.locate('/program', folder),
        evaluator: harness.evaluator,
        entry: program.entry,
        format: harness.format,
      },
      blame: 'evaluator',
    }),
  );
  // Sources that defeat this look will defeat the run too, which says more.
  return 'returned' in execution ? Missing.parse(execution.returned) : [];
}

export function missingFailure(missing: Missing): Failure | undefined {
  const [first, ...others] = missing;
  if (!first) return undefined;
  const rest = others.map(({ name, place }) => `, nor is ${name} (${place})`).join('');
  const message =
    `${first.place}: The Python package ${first.name} is not installed${rest}. ` +
    `Install ${rest ? 'them' : 'it'} ${INSTALL_ADVICE}. An import that is optional belongs in a try with "except ImportError".`;
  return { status: 'error', blame: first.blame, message };
}

/** Adds what to do to a message in which Python says that it lacks a module. Both people and models read it. */
export function withInstallAdvice(message: string): string {
  const name = /No module named '([\w.]+)'/.exec(message)?.[1];
  return name
    ? `${message}\nThe Python package ${name} is not installed. Do without it, or install it ${INSTALL_ADVICE}.`
    : message;
}
