import { z } from 'zod';

/** What checking a problem found out, before any money is spent on it. */
export const CheckReport = z
  .object({
    seedScore: z.number().describe('On a noisy problem, the mean of several evaluations'),
    interval: z.tuple([z.number(), z.number()]).nullish().describe('The 95% interval of that mean'),
    measurements: z.int().optional().describe('How many evaluations it is the mean of'),
    milliseconds: z.number().describe('One evaluation of the seed'),
    repeatable: z.boolean().describe('The same seed value gives the same score'),
    noisy: z.boolean().describe('A program is measured again before it becomes the best'),
    spread: z.number().describe('Standard deviation of the seed score over fresh seed values'),
    packages: z
      .array(z.string())
      .optional()
      .describe('Packages that a program can import: the bundled ones, or well-known ones of Python'),
    asked: z
      .object({ model: z.string(), calls: z.int(), tokens: z.int(), usd: z.number().nullable() })
      .optional()
      .describe('What one evaluation of the seed asks of a model'),
    tamperProof: z.boolean().describe('The program runs apart from its evaluator'),
    probes: z
      .array(z.object({ name: z.string(), status: z.string(), score: z.number().nullable(), detail: z.string() }))
      .describe('How each degenerate program fared'),
    findings: z
      .array(z.object({ level: z.enum(['warning', 'note']), message: z.string() }))
      .describe('What to change. A clean problem has no warning'),
  })
  .meta({ id: 'CheckReport' });
export type CheckReport = z.infer<typeof CheckReport>;

export type Finding = CheckReport['findings'][number];
