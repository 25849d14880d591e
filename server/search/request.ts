import { z } from 'zod';
import { Params } from '../problems/manifest.ts';
import { strict } from '../validate.ts';

export const HARD_LIMITS = ['candidates', 'calls', 'evaluations', 'tokens', 'usd', 'seconds'] as const;
export type HardLimit = (typeof HARD_LIMITS)[number];

const count = z.int().positive();

export const Budget = strict({
  candidates: count.optional().describe('Attempts, repairs too, but not seeds or injected programs'),
  calls: count.optional().describe('Requests to models, failed and auxiliary ones too'),
  evaluations: count
    .optional()
    .describe('Scorings on the train split: seeds, each stage, tuning and measuring again too'),
  tokens: count.optional(),
  usd: z.number().positive().optional(),
  seconds: z.number().positive().optional().describe('Time spent running, not paused'),
  targetScore: z.number().optional().describe('Complete once the best score is at least this good'),
  patience: count.optional().describe('Complete after this many candidates without a new best'),
}).meta({ id: 'Budget' });
export type Budget = z.infer<typeof Budget>;

/** How much of a budget is used, from 0 to 1, by whichever limit is nearest. */
export function shareUsed(budget: Budget, used: Partial<Record<HardLimit, number | null>>): number {
  return Math.min(1, Math.max(...HARD_LIMITS.map((limit) => (used[limit] ?? 0) / (budget[limit] ?? Infinity))));
}

export const ProgramInput = strict({
  code: z.string().optional().describe("Takes the place of the seed's entry file"),
  files: z.record(z.string(), z.string()).optional().describe('A whole program'),
});

export const SeedInput = strict({
  ...ProgramInput.shape,
  candidate: z.string().optional().describe('The program of this candidate'),
  name: z.string().optional().describe("This program from the problem's seeds/ folder"),
});
export type SeedInput = z.infer<typeof SeedInput>;

export const SearchRequest = strict({
  problem: z.string(),
  version: count.optional().describe('The newest, by default'),
  strategy: z.string().optional(),
  settings: Params.optional().describe("Laid over the strategy's own; null removes a part"),
  models: z.array(z.string()).max(32).optional().describe('Names from GET /models; all configured ones by default'),
  concurrency: z.int().min(1).max(1024).optional().describe('Model calls in flight'),
  seed: z.int().optional().describe("Fixes the search's random choices"),
  seeds: z.array(SeedInput).max(100).optional().describe("Programs to start from, beside the problem's seed"),
  label: z.string().max(200).optional(),
  budget: Budget.refine(
    (budget) => HARD_LIMITS.some((limit) => budget[limit] !== undefined),
    `give at least one hard limit: ${HARD_LIMITS.join(', ')}`,
  ),
}).meta({ id: 'SearchRequest' });
export type SearchRequest = z.infer<typeof SearchRequest>;
