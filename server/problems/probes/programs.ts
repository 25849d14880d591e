import { readFileSync } from 'node:fs';
import type { Program } from '../../../worker/job.ts';
import { assetUrl } from '../../../worker/launch.ts';
import { codeOf, languageOf, withFile } from '../../programs/program.ts';
import { isScript } from '../../programs/syntax.ts';
import type { Distortion } from './distort.ts';

export type { Distortion };

/** In the order in which they are tried, since time may run out. The first shows that wrapping the seed works. */
export const DISTORTIONS: readonly Distortion[] = [
  'unchanged',
  'NaN',
  'huge',
  'empty',
  'constant',
  'negative',
  'too short',
  'too long',
  'zero',
  'scaled up',
  'scaled down',
];

function source(name: string): string {
  return readFileSync(assetUrl(`server/problems/probes/${name}`), 'utf8');
}

export function canDistort(seed: Program): boolean {
  return isScript(seed.entry) || languageOf(seed.entry) === 'python';
}

/** A degenerate program: the seed, with its answers distorted on their way out. */
export function probeOf(seed: Program, distortion: Distortion): Program {
  const kind = JSON.stringify(distortion);
  // Other tools' evaluators load one file only, so in Python the wrapper goes into the seed's own.
  if (!isScript(seed.entry))
    return withFile(
      seed,
      seed.entry,
      `${codeOf(seed)}\n\n${source('distort.py')}\n_ramify_distort(globals(), ${kind})\n`,
    );
  const path = JSON.stringify(`./${seed.entry}`);
  const distorted = (exports: string): string => `require('./ramify-distort.ts').distorted(${exports}, ${kind});`;
  // A module that awaits at its top level cannot be required.
  const code = Object.values(seed.files).some((text) => /^(?:\S.*)?\bawait\b/m.test(text))
    ? `import * as seed from ${path}; export default ${distorted('seed')}`
    : `module.exports = ${distorted(`require(${path})`)}`;
  const files = { 'ramify-distort.ts': source('distort.ts'), 'ramify-probe.js': code };
  return { entry: 'ramify-probe.js', files: { ...seed.files, ...files } };
}
