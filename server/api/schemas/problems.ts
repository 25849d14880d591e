import { z } from 'zod';
import { Direction, Manifest, Params } from '../../problems/manifest.ts';
import { CheckReport } from '../../problems/report.ts';
import { ProgramInput } from '../../search/request.ts';
import { strict } from '../../validate.ts';
import { Interval, Numbers, Spent, TextFiles, Time } from './common.ts';

export const Upload = strict({
  files: TextFiles.describe('The folder, by path'),
  name: z.string().optional().describe('Used where the folder has no problem.yaml'),
}).meta({ id: 'Upload' });
export type Upload = z.infer<typeof Upload>;

export const Checked = z
  .object({
    name: z.string(),
    seedScore: z.number().nullable().describe('Null where the evaluator is external'),
    check: CheckReport.or(z.null()),
    notes: z.array(z.string()).describe('How the folder was read: settings mapped or ignored, files left out'),
  })
  .meta({ id: 'Checked' });
export type Checked = z.infer<typeof Checked>;

export const Submitted = Checked.extend({ version: z.int() }).meta({ id: 'Submitted' });
export type Submitted = z.infer<typeof Submitted>;

export const TableSummary = z
  .object({ rows: z.int(), columns: z.array(z.string()).describe('Those that hold numbers') })
  .meta({ id: 'TableSummary' });
export type TableSummary = z.infer<typeof TableSummary>;

export const ProblemSummary = z
  .object({
    name: z.string(),
    version: z.int(),
    description: z.string(),
    direction: Direction,
    runtime: z.enum(['isolate', 'process', 'external']),
    builtin: z.boolean(),
    tamperProof: z.boolean(),
    seedScore: z.number().nullable().describe('Null until the seed has been scored'),
    seedTestScore: z.number().nullable().describe('On the held-out split. Null until a search has scored it there'),
    unit: z.string().nullable().describe('Of its scores'),
    best: z
      .object({ id: z.string(), score: z.number(), testScore: z.number().nullable() })
      .nullable()
      .describe('The head of the leaderboard'),
    picture: z.string().nullable().describe("The address of the best program's picture, or else the seed's"),
    records: Manifest.shape.records.unwrap(),
    createdAt: Time,
  })
  .meta({ id: 'ProblemSummary' });
export type ProblemSummary = z.infer<typeof ProblemSummary>;

export const ProblemDetail = ProblemSummary.extend({
  manifest: Manifest.describe('Its `params` are input to the evaluator, so only members are shown them'),
  check: CheckReport.or(z.null()).describe('Null until the problem has been checked'),
  notes: Checked.shape.notes,
  seed: z.object({ entry: z.string(), files: TextFiles }),
  seeds: z.array(z.string()).describe('Names of further seeds that a search can start from'),
  files: z.array(z.object({ path: z.string(), bytes: z.int(), text: z.boolean() })),
  versions: z.array(z.object({ version: z.int(), seedScore: z.number().nullable(), createdAt: Time })),
}).meta({ id: 'ProblemDetail' });
export type ProblemDetail = z.infer<typeof ProblemDetail>;

export const VersionQuery = z.object({ version: z.coerce.number().int().positive().optional() });

export const EvaluationRequest = strict({
  ...ProgramInput.shape,
  version: z.int().positive().optional(),
  split: z.enum(['train', 'test']).default('train'),
  stage: z.string().optional(),
  seed: z.int().optional().describe("By default the version's own for the split"),
  params: Params.optional(),
}).meta({ id: 'EvaluationRequest' });
export type EvaluationRequest = z.input<typeof EvaluationRequest>;

/** What an evaluation says beyond its outcome. */
export const Findings = z.object({
  metrics: Numbers,
  cases: Numbers,
  feedback: z.string().nullable(),
  logs: z.string(),
  trace: z.array(z.object({ label: z.string(), value: z.string() })),
  picture: z.string().nullable().describe('An SVG document. Show it only as an image'),
  provenance: z.enum(['sandboxed', 'unsandboxed', 'external']).nullable(),
  milliseconds: z.number().nullable(),
});

export const Evaluation = Findings.extend({
  status: z.string(),
  score: z.number().nullable(),
  interval: Interval.nullable(),
  measurements: z.int().describe('How many evaluations the score is the mean of. The findings are those of one more'),
  error: z.string().nullable(),
}).meta({ id: 'Evaluation' });
export type Evaluation = z.infer<typeof Evaluation>;

export const LeaderboardEntry = z
  .object({
    rank: z.int(),
    id: z.string().describe('The candidate that first reached this program'),
    search: z.string(),
    version: z.int(),
    score: z.number(),
    interval: Interval.nullable(),
    measurements: z.int(),
    testScore: z.number().nullable(),
    strategy: z.string(),
    operator: z.string(),
    model: z.string().nullable(),
    spent: Spent,
    createdAt: Time,
  })
  .meta({ id: 'LeaderboardEntry' });
export type LeaderboardEntry = z.infer<typeof LeaderboardEntry>;
