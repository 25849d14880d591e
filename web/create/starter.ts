import type { Folder } from './folder.ts';

const manifest = `name: my-problem
description: |
  Approximate sin(x) for x from 0 to 2. The score is the largest error, so lower is better.
  Use arithmetic only.
direction: minimize
unit: largest error
limits: { seconds: 10, memoryMb: 128 }
`;

const seed = `// The search changes only what lies between the two markers.
// EVOLVE-BLOCK-START
export function approximate(x: number): number {
  return 0.5 * x;
}
// EVOLVE-BLOCK-END
`;

const evaluator = `// \`program\` stands for a candidate's exports. It runs apart from this file, and cannot read it.
export function evaluate(program, context) {
  let worst = { x: 0, error: 0 };
  for (let trial = 0; trial < 200; trial++) {
    const x = 2 * context.random();
    const value = program.approximate(x);
    if (!Number.isFinite(value)) return { invalid: \`approximate(\${x}) is not a finite number\` };
    const error = Math.abs(value - Math.sin(x));
    if (error > worst.error) worst = { x, error };
  }
  return { score: worst.error, feedback: \`The error is largest at x = \${worst.x.toFixed(3)}.\` };
}
`;

/** The smallest whole problem, to write one's own over. */
export const STARTER: Folder = new Map([
  ['problem.yaml', manifest],
  ['seed.ts', seed],
  ['evaluate.ts', evaluator],
]);
