import { z } from 'zod';
import { Action } from '../../models/turn.ts';
import { Dollars, Interval, Message, Spent, TextFiles, Time } from './common.ts';
import { Findings } from './problems.ts';

export const CandidateSummary = z
  .object({
    id: z.string().describe('The id of the search, a dash, and the number'),
    number: z.int().describe('Its place in the search; the seed is 0'),
    status: z
      .string()
      .describe(
        'pending, scored, invalid, error, timeout, out-of-memory, duplicate, screened or unusable; more may come',
      ),
    score: z.number().nullable(),
    interval: Interval.nullable(),
    measurements: z.int().describe('How many evaluations the score is the mean of'),
    testScore: z.number().nullable().describe('On the held-out split; for the seed and each new best'),
    champion: z.boolean().describe('It is or was the best of its search'),
    parents: z.array(z.string()),
    operator: z.string(),
    island: z.int(),
    model: z.string().nullable(),
    idea: z.string().nullable(),
    error: z.string().nullable(),
    spent: Spent,
    createdAt: Time,
  })
  .meta({ id: 'CandidateSummary' });
export type CandidateSummary = z.infer<typeof CandidateSummary>;

export const CallSummary = z
  .object({
    number: z.int(),
    candidate: z.string().nullable(),
    purpose: z.string(),
    model: z.string(),
    status: z.enum(['pending', 'answered', 'failed']),
    error: z.string().nullable(),
    inputTokens: z.int(),
    outputTokens: z.int(),
    usd: Dollars,
    estimated: z.boolean().describe('The provider reported no usage'),
    milliseconds: z.number(),
    createdAt: Time,
  })
  .meta({ id: 'CallSummary' });
export type CallSummary = z.infer<typeof CallSummary>;

export const CallDetail = CallSummary.extend({
  messages: z.array(Message),
  reply: z.string().nullable(),
  reasoning: z.string().nullable(),
  transcript: z.array(Action).optional().describe('What an agent said, read, ran and changed'),
}).meta({ id: 'CallDetail' });
export type CallDetail = z.infer<typeof CallDetail>;

export const CandidateDetail = CandidateSummary.extend({
  ...Findings.shape,
  search: z.string(),
  inspirations: z.array(z.string()).describe('Candidates shown in the prompt beside the parents'),
  entry: z.string().nullable(),
  code: z.string().nullable().describe('The entry file'),
  files: TextFiles.nullable(),
  hasArtifact: z.boolean(),
  prompt: z.string().nullable().describe('The messages of its call, as one text'),
  reply: z.string().nullable(),
  call: CallDetail.or(z.null()),
  notes: z.array(z.object({ kind: z.string(), text: z.string() })).describe('What memory holds about it'),
}).meta({ id: 'CandidateDetail' });
export type CandidateDetail = z.infer<typeof CandidateDetail>;

/** Every candidate with an outcome, a column for each field, small enough to draw a long search from. */
export const Graph = z
  .object({
    sequence: z.int().describe('Follow the events after this one to stay current'),
    names: z.array(z.string()).describe('What the indices in `status` and `operator` stand for'),
    number: z.array(z.int()),
    parent: z.array(z.int()).describe('The number of the first parent, or -1'),
    secondParent: z.array(z.int()),
    status: z.array(z.int()),
    operator: z.array(z.int()),
    island: z.array(z.int()),
    score: z.array(z.number().nullable()),
    seconds: z.array(z.number()),
    tokens: z.array(z.int()),
    usd: z.array(z.number()),
    champions: z
      .array(z.int())
      .describe('Numbers of the candidates that became the best, in order: the best-so-far line'),
  })
  .meta({ id: 'Graph' });
export type Graph = z.infer<typeof Graph>;
