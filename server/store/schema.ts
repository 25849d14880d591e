/**
 * Keys are natural (a hash, or a search and a number), so that a search can move between databases unchanged.
 * Documents are `json`, not `jsonb`: they are never queried, and users' keys keep their order.
 */
import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  unique,
  uuid,
} from 'drizzle-orm/pg-core';
import type { Harness, Json, Result, RuntimeName, Split } from '../../worker/job.ts';
import type { Message } from '../models/model.ts';
import type { Turn } from '../models/turn.ts';
import type { Manifest } from '../problems/manifest.ts';
import type { CheckReport } from '../problems/report.ts';
import type { Proposal } from '../search/history/history.ts';
import type { Budget } from '../search/request.ts';
import { bytes, text, time } from './columns.ts';
import type { Block, CandidateStatus, Cost, SearchStatus, SearchUsage, Spent, Standing } from './values.ts';

/** The files of problems. */
export const blobs = pgTable('blobs', {
  hash: text().primaryKey(),
  content: bytes().notNull(),
  isText: boolean().notNull(),
});

/** A row for each version. */
export const problems = pgTable(
  'problems',
  {
    hash: text().primaryKey(),
    name: text().notNull(),
    version: integer().notNull(),
    builtin: boolean().notNull(),
    runtime: text().$type<Harness['runtime']>().notNull(),
    manifest: json().$type<Manifest>().notNull(),
    /** Hashes of blobs, by path. */
    files: json().$type<Record<string, string>>().notNull(),
    seedScore: doublePrecision(),
    seedPicture: text(),
    check: json().$type<CheckReport>(),
    /** How the folder was read. The stored files no longer show what an importer mapped or ignored. */
    notes: json().$type<string[]>().notNull(),
    createdAt: time().notNull(),
  },
  (table) => [unique().on(table.name, table.version)],
);

/** One is large, and belongs to an evaluation and to the programs of all its children. Older rows of those hold their own. */
export const artifacts = pgTable('artifacts', {
  hash: text().primaryKey(),
  /** JSON. */
  text: text().notNull(),
});

export const programs = pgTable('programs', {
  hash: text().primaryKey(),
  entry: text().notNull(),
  files: json().$type<Record<string, string>>().notNull(),
  artifact: text(),
});

export const searches = pgTable('searches', {
  id: text().primaryKey(),
  problem: text()
    .notNull()
    .references(() => problems.hash),
  label: text(),
  strategy: text().notNull(),
  settings: json().$type<Record<string, Json>>().notNull(),
  models: json().$type<string[]>().notNull(),
  concurrency: integer().notNull(),
  seed: bigint({ mode: 'number' }).notNull(),
  budget: json().$type<Budget>().notNull(),
  status: text().$type<SearchStatus>().notNull(),
  reason: text(),
  fault: boolean().notNull(),
  /** Work was in flight at the last write, so a restart has something to finish whatever the status. */
  busy: boolean().notNull(),
  guidance: text(),
  /** The number of the last event. */
  sequence: integer().notNull(),
  // The next four follow from the history, and are written with it so that a list of searches reads no more.
  counts: json().$type<Partial<Record<CandidateStatus, number>>>().notNull(),
  usage: json().$type<SearchUsage>().notNull(),
  first: json().$type<Standing>(),
  best: json().$type<Standing>(),
  comparison: text(),
  forkedFrom: text(),
  /** The token that started it. */
  owner: text(),
  idempotencyKey: text().unique(),
  /** Of the request that came with the key. */
  requestHash: text(),
  createdAt: time().notNull(),
});

const ofSearch = [() => searches.id, { onDelete: 'cascade' }] as const;

export const candidates = pgTable(
  'candidates',
  {
    search: text()
      .notNull()
      .references(...ofSearch),
    number: integer().notNull(),
    problem: text().notNull(),
    step: integer().notNull(),
    island: integer().notNull(),
    operator: text().notNull(),
    parents: json().$type<number[]>().notNull(),
    inspirations: json().$type<number[]>().notNull(),
    model: text(),
    call: integer(),
    /** The program that the reply was read against, and the block that was asked for. */
    base: text(),
    block: json().$type<Block>(),
    idea: text(),
    program: text(),
    fingerprint: text(),
    length: integer().notNull(),
    status: text().$type<CandidateStatus>().notNull(),
    error: text(),
    /** The event that recorded its outcome. */
    sequence: integer(),
    evaluation: uuid(),
    score: doublePrecision(),
    interval: json().$type<[number, number]>(),
    measurements: integer().notNull(),
    testScore: doublePrecision(),
    /** What selection goes by: the score on the shared train seed, signed so that higher is better. */
    fitness: doublePrecision(),
    /** What the leaderboard goes by, signed likewise. Null where the score is not one to believe. */
    merit: doublePrecision(),
    metrics: json().$type<Record<string, number>>().notNull(),
    /** A hash of the per-case scores. */
    signature: text(),
    /** Scores in the screening stages, in order. */
    stageScores: json().$type<number[]>().notNull(),
    champion: boolean().notNull(),
    excluded: boolean().notNull(),
    cost: json().$type<Cost>().notNull(),
    spent: json().$type<Spent>().notNull(),
    createdAt: time().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.search, table.number] }),
    index('leaderboard')
      .on(table.problem, table.merit.desc(), table.createdAt)
      .where(sql`merit is not null`),
    index('twins')
      .on(table.fingerprint)
      .where(sql`merit is not null`),
  ],
);

export const evaluations = pgTable(
  'evaluations',
  {
    id: uuid().primaryKey(),
    problem: text()
      .notNull()
      .references(() => problems.hash, { onDelete: 'cascade' }),
    program: text().notNull(),
    search: text().references(...ofSearch),
    candidate: integer(),
    split: text().$type<Split>().notNull(),
    stage: text().notNull(),
    seed: bigint({ mode: 'number' }).notNull(),
    result: json().$type<Result>().notNull(),
    createdAt: time().notNull(),
    artifact: text(),
  },
  (table) => [index().on(table.search)],
);

/** The pieces that prompts are made of. */
export const parts = pgTable(
  'parts',
  {
    search: text()
      .notNull()
      .references(...ofSearch),
    hash: text().notNull(),
    text: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.search, table.hash] })],
);

/** Written before the request is sent, with an estimate of its usage, and again with its outcome. */
export const calls = pgTable(
  'calls',
  {
    search: text()
      .notNull()
      .references(...ofSearch),
    number: integer().notNull(),
    candidate: integer(),
    operator: text().notNull(),
    purpose: text().notNull(),
    model: text().notNull(),
    /** Messages whose parts are hashes. */
    prompt: json().$type<Message[]>().notNull(),
    status: text().$type<'pending' | 'answered' | 'failed'>().notNull(),
    reply: text(),
    reasoning: text(),
    /** What an agent did. */
    turn: json().$type<Turn>(),
    /** While an agent works: the child that its files would make, for a restart to take up. */
    draft: json().$type<Proposal>(),
    /** Why it failed, or why its reply is flawed. */
    error: text(),
    inputTokens: integer().notNull(),
    outputTokens: integer().notNull(),
    usd: doublePrecision(),
    estimated: boolean().notNull(),
    milliseconds: doublePrecision().notNull(),
    createdAt: time().notNull(),
  },
  (table) => [primaryKey({ columns: [table.search, table.number] })],
);

/** What models have said to evaluators. All versions and searches of a problem share them, and a replay reads them. */
export const answers = pgTable('answers', {
  /** A hash of the problem's name, the model's setup and the prompt. */
  key: text().primaryKey(),
  /** Its name, since a problem is checked before it is stored. */
  problem: text().notNull(),
  model: text().notNull(),
  prompt: json().$type<Message[]>().notNull(),
  /** Null where the prompt was too long. */
  reply: text(),
  tokens: integer().notNull(),
  usd: doublePrecision(),
  createdAt: time().notNull(),
});

/** What memory distils from outcomes. */
export const notes = pgTable(
  'notes',
  {
    search: text()
      .notNull()
      .references(...ofSearch),
    number: integer().notNull(),
    kind: text().notNull(),
    candidate: integer(),
    text: text().notNull(),
    data: json().$type<Record<string, Json>>(),
    createdAt: time().notNull(),
  },
  (table) => [primaryKey({ columns: [table.search, table.number] })],
);

export const events = pgTable(
  'events',
  {
    search: text()
      .notNull()
      .references(...ofSearch),
    sequence: integer().notNull(),
    type: text().notNull(),
    /** Events about a candidate's outcome name it, and hold no data of their own. */
    candidate: integer(),
    data: json().$type<Record<string, Json>>(),
    createdAt: time().notNull(),
  },
  (table) => [primaryKey({ columns: [table.search, table.sequence] })],
);

export const tokens = pgTable('tokens', {
  id: text().primaryKey(),
  name: text().notNull(),
  /** Of the secret, which is shown once and never stored. */
  hash: text().notNull().unique(),
  role: text().$type<'viewer' | 'member' | 'admin'>().notNull(),
  capUsd: doublePrecision(),
  /** What it has spent that no search shows: on deleted ones, and on evaluators' calls outside a search. */
  deletedUsd: doublePrecision().notNull(),
  revoked: boolean().notNull(),
  createdAt: time().notNull(),
});

// The last three hold work in flight between a server and its workers. They are no part of history, or of a backup.

/** A row for each `ramify worker`, which it writes again with every heartbeat. */
export const workers = pgTable('workers', {
  id: text().primaryKey(),
  host: text().notNull(),
  /** The release that it runs. */
  version: text().notNull(),
  runtimes: json().$type<RuntimeName[]>().notNull(),
  threads: integer().notNull(),
  busy: integer().notNull(),
  finished: bigint({ mode: 'number' }).notNull(),
  /** The ids of the jobs that it has taken and not yet answered. */
  jobs: json().$type<string[]>().notNull(),
  seenAt: time().notNull(),
});

/** What harnesses are made of. Apart from `blobs`, since a problem is scored before it is stored. */
export const jobFiles = pgTable('job_files', {
  hash: text().primaryKey(),
  content: bytes().notNull(),
});

export const jobResults = pgTable('job_results', {
  id: text().primaryKey(),
  /** JSON, kept as text so that PostgreSQL does not judge its escapes. */
  answer: text().notNull(),
});

export type WorkerRow = typeof workers.$inferSelect;
export type TokenRow = typeof tokens.$inferSelect;
export type ProblemRow = typeof problems.$inferSelect;
export type SearchRow = typeof searches.$inferSelect;
export type CandidateRow = typeof candidates.$inferSelect;
export type EvaluationRow = typeof evaluations.$inferSelect;
export type CallRow = typeof calls.$inferSelect;
export type AnswerRow = typeof answers.$inferSelect;
export type NoteRow = typeof notes.$inferSelect;
export type EventRow = typeof events.$inferSelect;
