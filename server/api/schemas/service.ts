import { z } from 'zod';
import { AgentProfile } from '../../models/agent.ts';
import { Allowance, Changes, Cutoff, Folder, Progress } from '../../models/turn.ts';
import { Params } from '../../problems/manifest.ts';
import { strict } from '../../validate.ts';
import { Message, TextFiles, Time } from './common.ts';

export const StrategySummary = z
  .object({
    name: z.string(),
    description: z.string(),
    featured: z.boolean().describe('One of the few to offer first; the rest are from the papers'),
    needsModel: z.boolean(),
    settings: Params,
  })
  .meta({ id: 'Strategy' });
export type StrategySummary = z.infer<typeof StrategySummary>;

export const LeaseRequest = strict({
  search: z.string().optional().describe('Take work only from this search'),
  problem: z.string().optional().describe('Take work only from this problem'),
  seconds: z.number().positive().max(86_400).default(600).describe('After this long the work is offered again'),
  wait: z.number().min(0).max(60).default(0).describe('Seconds to wait for work before answering 204'),
});
export type LeaseRequest = z.input<typeof LeaseRequest>;

export const PromptLeaseRequest = strict({
  ...LeaseRequest.shape,
  agent: AgentProfile.optional().describe('Take the prompts of this agent, which searches can then name'),
  tools: z.boolean().default(false).describe('For an agent: take turns that write a child, or else questions'),
});
export type PromptLeaseRequest = z.input<typeof PromptLeaseRequest>;

export const EvaluationLeaseRequest = strict({
  ...LeaseRequest.shape,
  version: z.int().positive().optional().describe('Take work only from this version of the problem'),
}).refine(({ problem, version }) => problem !== undefined || version === undefined, 'a version needs its "problem"');

export const Renewal = strict({
  seconds: z.number().min(0).max(86_400).describe('From now on. 0 gives the work back'),
});

export const PromptRenewal = strict({
  ...Renewal.shape,
  progress: Progress.optional().describe("An agent's turn so far"),
});

export const PromptReply = strict({
  reply: z.string().max(4_000_000),
  progress: Progress.optional().describe("An agent's whole turn"),
  cutoff: Cutoff.optional().describe('Why the turn did not reach its end'),
});

export const Trial = strict({ changes: Changes });

const Lease = z.object({ lease: z.string(), expiresAt: Time, search: z.string().nullable(), problem: z.string() });

export const PromptLease = Lease.extend({
  messages: z.array(Message),
  folder: Folder.optional().describe('For an agent that is to write a child'),
  allowance: Allowance.optional().describe('After this much, its turn should end'),
}).meta({ id: 'PromptLease' });
export type PromptLease = z.infer<typeof PromptLease>;

export const EvaluationLease = Lease.extend({
  code: z.string(),
  files: TextFiles,
  split: z.enum(['train', 'test']),
  stage: z.string(),
  seed: z.int(),
  params: Params,
}).meta({ id: 'EvaluationLease' });
export type EvaluationLease = z.infer<typeof EvaluationLease>;

export const Role = z.enum(['viewer', 'member', 'admin']);
export type Role = z.infer<typeof Role>;

export const Session = z
  .object({
    role: Role.nullable().describe('Null until the caller signs in'),
    name: z.string().nullable().describe("The token's name; null where none is needed"),
    publicLeaderboards: z.boolean(),
  })
  .meta({ id: 'Session' });
export type Session = z.infer<typeof Session>;

export const TokenRequest = strict({
  name: z.string().trim().min(1).max(100),
  role: Role.default('member'),
  capUsd: z.number().min(0).optional().describe('The most that its searches may spend, in all'),
}).refine(({ role, capUsd }) => role !== 'admin' || capUsd === undefined, {
  path: ['capUsd'],
  error: 'an admin can make itself another token, so a cap would not hold. Use the role member',
});

export const Token = z
  .object({
    id: z.string(),
    name: z.string(),
    role: Role,
    capUsd: z.number().nullable(),
    committedUsd: z.number().describe('Spent by its searches, or set aside for those that are not over'),
    revoked: z.boolean(),
    createdAt: Time,
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof Token>;

export const NewToken = Token.extend({ token: z.string().describe('The secret. It is shown only now') });
export type NewToken = z.infer<typeof NewToken>;

export const WorkerSummary = z
  .object({
    id: z.string(),
    host: z.string(),
    runtimes: z.array(z.string()),
    threads: z.int(),
    busy: z.int(),
    finished: z.int(),
    seenAt: Time,
  })
  .meta({ id: 'Worker' });
export type WorkerSummary = z.infer<typeof WorkerSummary>;
