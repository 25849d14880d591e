import { z } from 'zod';
import { FULL_STAGE, type Json } from '../../worker/job.ts';
import { strict } from '../validate.ts';
import { Repository } from './repository.ts';

export const Direction = z.enum(['maximize', 'minimize']);
export type Direction = z.infer<typeof Direction>;

/** Its values come from a JSON or YAML reader, so they need no second check. */
export const Params = z.record(z.string(), z.unknown() as z.ZodType<Json>);

const Stage = strict({
  name: z
    .string()
    .min(1)
    .refine((name) => name !== FULL_STAGE, `"${FULL_STAGE}" always runs last; list only the stages before it`),
  threshold: z.number().optional().describe('Pass programs that score at least this well'),
  top: z.number().gt(0).max(1).optional().describe('Pass this share of the recent programs'),
}).refine((stage) => (stage.threshold === undefined) !== (stage.top === undefined), 'give either threshold or top');

const Feature = strict({ min: z.number(), max: z.number(), bins: z.int().min(1).max(100).default(10) }).refine(
  ({ min, max }) => min < max,
  'min must be below max',
);

const PublishedFigure = strict({
  score: z.number(),
  by: z.string(),
  source: z.string().optional(),
  on: z.string().optional().describe('The data set, where it is not the one that this problem scores on'),
});

const Ask = strict({
  calls: z.int().min(1).max(10_000).describe('The most questions of one evaluation'),
  model: z
    .string()
    .optional()
    .describe('The model that answers; by default the first with `use: ask`, or else with `use: both`'),
  maxTokens: z.int().min(1).default(2048).describe('The longest answer, reasoning included'),
});
export type Ask = z.infer<typeof Ask>;

/** A problem's name, from that of its folder. */
export function nameFor(folder: string): string {
  const name = folder.replace(/[^\w.-]+/g, '-').replace(/^[_.-]+/, '');
  return name.slice(0, 64) || 'my-problem';
}

/** The content of `problem.yaml`. */
export const Manifest = strict({
  name: z
    .string()
    .regex(/^[a-zA-Z0-9][\w.-]{0,63}$/, 'use up to 64 letters, digits, dots, dashes and underscores, as in my-problem')
    .describe('Up to 64 letters, digits, dots, dashes and underscores'),
  description: z.string().min(1).max(100_000).describe('The task, as the model reads it'),
  direction: Direction.default('maximize').describe('Which way is better'),
  unit: z.string().min(1).max(100).optional().describe('What the score measures, such as "ms" or "bins"'),
  limits: strict({
    seconds: z.number().positive().max(86_400).default(10).describe('Time for one evaluation'),
    memoryMb: z
      .int()
      .min(16)
      .max(262_144)
      .default(256)
      .describe('Memory for one evaluation; 1,024 by default with `evaluate.py`'),
  }).prefault({}),
  params: Params.default({}).describe('Any JSON, for `context.params`'),
  heldOut: z.boolean().default(true).describe('Score each new best on the test split too'),
  noisy: z.boolean().optional().describe('Measure a program again before it becomes the best. Detected when left out'),
  timed: z.boolean().default(false).describe('Speed is part of the score, so each evaluation runs alone'),
  ask: Ask.optional().describe('Lets the evaluator call a model, with context.ask'),
  stages: z.array(Stage).max(8).default([]).describe('Up to 8 cheap stages that screen programs before the full one'),
  objectives: z
    .record(z.string(), Direction)
    .default({})
    .describe('Metrics that span the Pareto front with the score, as in `{ size: minimize }`'),
  features: z
    .record(z.string(), Feature)
    .default({})
    .describe('Metrics that span the MAP-Elites grid, as in `{ size: { min: 0, max: 50, bins: 10 } }`'),
  hiddenMetrics: z.array(z.string()).default([]).describe('Metrics that no model is shown'),
  records: z
    .array(PublishedFigure)
    .default([])
    .describe('Published figures, each `{ score, by, source?, on? }`; `on` names another data set'),
  seed: z.string().optional().describe('Path of the seed, if it has another name'),
  evaluator: z.string().optional().describe('Path of the evaluator, if it has another name; or `external`'),
  format: z.enum(['ramify', 'openevolve', 'shinka']).default('ramify').describe("The evaluator's calling convention"),
  build: strict({
    command: z.string().min(1).describe('Compiles the program'),
    run: z.string().min(1).default('./main').describe('Runs it'),
    seconds: z.number().positive().max(3600).default(60).describe('Time for the build, apart from `limits.seconds`'),
  }).optional(),
  repository: Repository.optional().describe('A git repository with its own commands, which a runner scores'),
  enforceBlocks: z.boolean().default(true).describe('Refuse changes outside the evolve blocks'),
  regress: z
    .string()
    .optional()
    .describe("An exported function whose formula the operator `regress` fits to the evaluator's `examples`"),
  search: strict({
    strategy: z.string().optional(),
    settings: Params.optional(),
    candidates: z.int().positive().optional(),
  })
    .prefault({})
    .describe('The `strategy`, `settings` and `candidates` of a search that names none'),
});
export type Manifest = z.infer<typeof Manifest>;
