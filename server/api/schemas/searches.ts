import { z } from 'zod';
import { Direction, Params } from '../../problems/manifest.ts';
import { Budget, SearchRequest } from '../../search/request.ts';
import { strict } from '../../validate.ts';
import type { CandidateSummary } from './candidates.ts';
import { Dollars, Interval, Message, Numbers, Spent, Time } from './common.ts';

export const SearchStatus = z.enum(['running', 'paused', 'completed', 'stopped', 'failed']);
export type SearchStatus = z.infer<typeof SearchStatus>;

export const Search = z
  .object({
    id: z.string(),
    label: z.string().nullable(),
    problem: z.string(),
    version: z.int(),
    direction: Direction,
    unit: z.string().nullable().describe('Of its scores'),
    status: SearchStatus,
    reason: z.string().nullable().describe('Why it is not running, and what to do'),
    fault: z.boolean().describe('A fault ended or paused it, not a person or its budget'),
    notice: z.string().nullable().describe('Says so when no model is in use'),
    failing: z.string().nullable().describe('Says so while it runs, but its calls to a model fail'),
    strategy: z.string(),
    settings: Params.describe("The strategy's parts, with every default and override filled in"),
    models: z.array(z.string()),
    concurrency: z.int(),
    seed: z.int(),
    budget: z.object({ ...Budget.shape, candidates: z.int().optional().describe('0 where it only scores its seeds') }),
    seedScore: z.number().nullable(),
    seedTestScore: z.number().nullable().describe('On the held-out split'),
    best: z
      .object({
        id: z.string(),
        score: z.number(),
        interval: Interval.nullable(),
        measurements: z.int(),
        testScore: z.number().nullable(),
      })
      .nullable(),
    leader: z
      .object({ id: z.string(), score: z.number(), message: z.string() })
      .nullable()
      .describe('A candidate that scored above the best, but that the budget could not confirm'),
    progress: z
      .object({ state: z.enum(['at-record', 'past-record', 'stalled']), message: z.string() })
      .nullable()
      .describe('Says so when the best is at a published record, or has long not changed'),
    gap: z
      .object({ widening: z.boolean(), message: z.string() })
      .nullable()
      .describe('How the gain on the train split carries over to the held-out one'),
    counts: z.record(z.string(), z.int()).describe('Candidates by status, seeds included'),
    usage: Spent.extend({
      calls: z.int(),
      estimatedCalls: z.int().describe('Calls whose usage is our estimate'),
      ask: z
        .object({ calls: z.int(), tokens: z.int(), usd: z.number().nullable() })
        .optional()
        .describe("The part of these totals that the evaluator's calls used"),
    }),
    comparison: z.string().nullable(),
    forkedFrom: z.string().nullable(),
    createdAt: Time,
  })
  .meta({ id: 'Search' });
export type Search = z.infer<typeof Search>;

export const SearchDetail = Search.extend({
  waiting: z
    .object({ message: z.string(), command: z.string().nullable().describe('To show, never to run') })
    .nullable()
    .describe('Its programs wait for a runner or a worker that is not there, and this starts one'),
}).meta({ id: 'SearchDetail' });
export type SearchDetail = z.infer<typeof SearchDetail>;

export const Resume = strict({ budget: Budget.optional().describe('New totals, for the limits given') });

export const ResumeSearch = strict({
  ...Resume.shape,
  remove: z.array(Budget.keyof()).optional().describe('Limits that no longer hold'),
});
export type ResumeSearch = z.infer<typeof ResumeSearch>;

export const ForkRequest = strict({
  ...SearchRequest.omit({ problem: true }).shape,
  inherit: z.boolean().optional().describe("Keep its search's guidance and, with the same strategy, its settings"),
}).meta({ id: 'ForkRequest' });
export type ForkRequest = z.infer<typeof ForkRequest>;

export const Preview = z
  .object({
    messages: z.array(Message).describe('The first prompt; empty when no model is in use'),
    inputTokens: z.int(),
    calls: z.int().nullable().describe('Estimates for the whole budget; null where it gives nothing to go by'),
    tokens: z.int().nullable(),
    usd: Dollars,
    basis: z.string().describe('What the estimate assumes'),
    warnings: z.array(z.string()).describe('What the strategy cannot do on this problem and budget'),
  })
  .meta({ id: 'Preview' });
export type Preview = z.infer<typeof Preview>;

const Yield = z.object({
  name: z.string(),
  candidates: z.int(),
  usable: z.int().describe('Held a program'),
  scored: z.int(),
  improved: z.int().describe('Beat their parents'),
  champions: z.int(),
  calls: z.int(),
  tokens: z.int(),
  usd: Dollars,
});

const Scored = z.object({ id: z.string(), score: z.number() });

export const Insights = z
  .object({
    operators: z.array(Yield),
    models: z.array(Yield),
    errors: z.array(z.object({ status: z.string(), message: z.string(), count: z.int(), example: z.string() })),
    islands: z.array(z.object({ island: z.int(), candidates: z.int(), closed: z.boolean(), best: Scored.nullable() })),
    grid: z.object({
      features: z.array(z.object({ name: z.string(), min: z.number(), max: z.number(), bins: z.int() })),
      cells: z.array(Scored.extend({ cell: z.array(z.int()) })),
    }),
    pareto: z.object({
      objectives: z.record(z.string(), Direction).describe('Beside the score'),
      front: z.array(Scored.extend({ metrics: Numbers })),
    }),
    guidance: z.string().nullable(),
    excluded: z.array(z.string()).describe('Candidates that are excluded, with their descendants'),
    notes: z
      .array(z.object({ kind: z.string(), text: z.string(), candidate: z.string().nullable(), createdAt: Time }))
      .describe('The latest lessons in memory'),
  })
  .meta({ id: 'Insights' });
export type Insights = z.infer<typeof Insights>;

export const Formulas = z
  .object({
    items: z.array(
      Scored.extend({
        isBest: z.boolean(),
        size: z.number().describe('Variables, numbers and operations'),
        error: z.number().describe('Root mean square, on rows that were not fitted'),
        equation: z.string(),
      }),
    ),
  })
  .meta({ id: 'Formulas' });
export type Formulas = z.infer<typeof Formulas>;

/** The data of each server-sent event, by its name. The event's id is its sequence number. */
export interface SearchEvents {
  /** A candidate got its outcome. */
  candidate: CandidateSummary;
  champion: CandidateSummary;
  /** A champion or the seed got its `testScore`. */
  tested: CandidateSummary;
  status: { status: SearchStatus; reason: string | null };
  guidance: { text: string };
  inject: { candidate: string };
  exclude: { candidate: string };
  include: { candidate: string };
  fork: { candidate: string; search: string };
  warning: { message: string };
}

export const HistoryEntry = z
  .object({ sequence: z.int(), type: z.string(), data: Params, createdAt: Time })
  .meta({ id: 'HistoryEntry' });
export type HistoryEntry = z.infer<typeof HistoryEntry>;

export const ReplayReport = z
  .object({
    rebuilt: z.int().describe('Candidates made again from their stored replies'),
    scored: z.int().describe('Programs scored again'),
    differences: z.array(z.object({ candidate: z.string(), message: z.string() })),
    next: z.string().nullable().describe('Pass it as `after` to go on'),
  })
  .meta({ id: 'ReplayReport' });
export type ReplayReport = z.infer<typeof ReplayReport>;
