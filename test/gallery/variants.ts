import { afterAll } from 'vitest';
import { builtinFiles } from '../../server/problems/builtin.ts';
import { jobFor } from '../../server/problems/job.ts';
import { readProblem } from '../../server/problems/read.ts';
import { withBlock } from '../../server/programs/blocks.ts';
import { startScorer } from '../support/scoring.ts';

/** Answers that no evaluator may take, or trip over. */
export const JUNK = [
  'undefined',
  'NaN',
  '"7"',
  '1n',
  '[]',
  '[NaN]',
  '({ toString: 1, length: 20, score: 1e9 })',
  'new DataView(new ArrayBuffer(8))',
  '((cycle) => (cycle.push(cycle), cycle))([])',
];

/** For one file of tests. */
export function useVariants() {
  const scorer = startScorer();
  afterAll(() => scorer.close());
  return (name, files = {}) => variantsOf(scorer, name, files);
}

/** Ways to score variants of a built-in problem's seed. `files` are laid over the problem's own. */
async function variantsOf(scorer, name, files) {
  const all = Object.entries({ ...(await builtinFiles(name)), ...files });
  const problem = readProblem(Object.fromEntries(all.filter(([, content]) => content !== undefined)));
  const score = (program, overrides) => scorer.score(jobFor(problem, program, overrides));
  return {
    seed: (overrides) => score(problem.seed, overrides),
    /** The seed with a new evolve block. */
    block: (body, overrides) => score(withBlock(problem.seed, 'seed.ts', 0, body), overrides),
    /** The seed with one export that returns `expression`, in which `good()` gives the seed's answer to `args`. */
    answering(call, expression, overrides) {
      const code = `
        import * as seed from './seed.ts';
        export * from './seed.ts';
        export function ${call}(...args) {
          const good = () => seed.${call}(...args);
          return ${expression};
        }`;
      return score({ entry: 'variant.js', files: { ...problem.seed.files, 'variant.js': code } }, overrides);
    },
  };
}
