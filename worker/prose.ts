/** A program may be text, such as a prompt. Its evaluator reads it as it would a module's exports. */
import { ARTIFACT_FILE, type Job, type Program } from './job.ts';

const MARKER_LINE = /^.*EVOLVE-BLOCK-(?:START|END).*\n?/gm;

/** Text for people or models to read, as against code in a language that is unknown here. */
export const isProse = (path: string): boolean => /\.(?:md|markdown|txt)$/i.test(path);

function moduleOf(program: Program, isPython: boolean): Program {
  if (!isProse(program.entry)) return program;
  const sources = Object.entries(program.files).filter(([path]) => path !== ARTIFACT_FILE);
  const texts = Object.fromEntries(sources.map(([path, text]) => [path, text.replace(MARKER_LINE, '')]));
  // Strings in JSON mean the same in both languages.
  const [entry, declare] = isPython ? ['seed.py', ''] : ['seed.js', 'export const '];
  const code = `${declare}files = ${JSON.stringify(texts)}\n${declare}text = files[${JSON.stringify(program.entry)}]\n`;
  return { entry, files: { [entry]: code } };
}

/** The job with a module in place of each text. */
export function runnable(job: Job): Job {
  const { harness } = job;
  if (harness.format !== 'ramify' || harness.build || !isProse(harness.reference.entry)) return job;
  const isPython = harness.runtime === 'process';
  const reference = moduleOf(harness.reference, isPython);
  return { ...job, program: moduleOf(job.program, isPython), harness: { ...harness, reference } };
}
