/** Runs only from source, and once in a build, where `scripts/bootstrap.js` replaces it with its exports. */
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { moduleUrl } from '../launch.ts';

/** Bundles a file of `inside/` into a script whose value is its export `start`. */
async function bootstrapOf(name: string, start: string): Promise<string> {
  const input = fileURLToPath(moduleUrl(`inside/${name}`, import.meta.url));
  const { output } = await build({
    input,
    platform: 'neutral',
    tsconfig: false,
    write: false,
    output: { format: 'cjs', strict: true },
  });
  return `(function (exports) { ${output[0].code}\nreturn exports.${start}; })({})`;
}

export const PROGRAM_BOOTSTRAP = await bootstrapOf('program', 'startProgram');
export const EVALUATOR_BOOTSTRAP = await bootstrapOf('evaluator', 'startEvaluator');
