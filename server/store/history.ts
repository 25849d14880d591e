import {
  and,
  asc,
  between,
  desc,
  eq,
  getTableColumns,
  gt,
  inArray,
  isNotNull,
  isNull,
  max,
  ne,
  notExists,
  or,
  sql,
} from 'drizzle-orm';
import type { AnyColumn, SQL } from 'drizzle-orm';
import { alias } from 'drizzle-orm/pg-core';
import { ARTIFACT_FILE, type Program } from '../../worker/job.ts';
import { Slots } from '../../worker/slots.ts';
import type { Message } from '../models/model.ts';
import type { Db } from './database.ts';
import {
  artifacts,
  calls,
  candidates,
  evaluations,
  events,
  notes,
  parts,
  problems,
  programs,
  searches,
} from './schema.ts';
import type { CallRow, CandidateRow, EvaluationRow, EventRow, NoteRow } from './schema.ts';
import type { CandidateStatus } from './values.ts';

/** The rows after a number, up to a limit. */
export interface Range {
  after?: number;
  limit: number;
}

const PAGE = 2000;

const CANDIDATE_FIELDS = sql.join(
  Object.entries(getTableColumns(candidates)).map(([name, column]) => sql`${column} as ${sql.identifier(name)}`),
  sql`, `,
);

/** Reads what the journal wrote. */
export class HistoryStore {
  constructor(private readonly db: Db) {}

  async candidate(search: string, number: number): Promise<CandidateRow | undefined> {
    const [row] = await this.db
      .select()
      .from(candidates)
      .where(and(eq(candidates.search, search), eq(candidates.number, number)));
    return row;
  }

  candidates(search: string, { after = -1, limit }: Range, status?: string): Promise<CandidateRow[]> {
    const hasStatus = status ? eq(candidates.status, status as CandidateStatus) : undefined;
    return this.#candidates(search, and(gt(candidates.number, after), hasStatus), limit);
  }

  /**
   * In pages, so that a long read never holds the embedded database's one connection; and two at a time, so that the
   * database makes one while we parse the other.
   */
  async allCandidates(search: string): Promise<CandidateRow[]> {
    const slots = new Slots(2);
    const pageAt = (first: number): Promise<CandidateRow[]> =>
      slots.hold({}, () => this.#candidates(search, between(candidates.number, first, first + PAGE - 1), PAGE));
    const length = Math.ceil((await this.#nextNumber(candidates, search)) / PAGE);
    return (await Promise.all(Array.from({ length }, (_, page) => pageAt(page * PAGE)))).flat();
  }

  /** The numbers of the candidates that refer to a program or an evaluation which is not stored. */
  async dangling(search: string): Promise<number[]> {
    const lacks = (column: AnyColumn, key: AnyColumn): SQL =>
      sql`(${column} is not null and not exists (select from ${key.table} where ${key} = ${column}))`;
    const { program, base, evaluation, number } = candidates;
    const isDangling = or(lacks(program, programs.hash), lacks(base, programs.hash), lacks(evaluation, evaluations.id));
    const rows = await this.db
      .select({ number })
      .from(candidates)
      .where(and(eq(candidates.search, search), isDangling));
    return rows.map((row) => row.number);
  }

  /** In the order in which they became the best. */
  champions(search: string): Promise<CandidateRow[]> {
    return this.db
      .select()
      .from(candidates)
      .where(and(eq(candidates.search, search), eq(candidates.champion, true), eq(candidates.excluded, false)))
      .orderBy(asc(candidates.fitness), asc(candidates.sequence));
  }

  /** The best programs of one problem version, each by the candidate that reached it first. */
  leaderboard(
    problem: string,
    offset: number,
    limit: number,
  ): Promise<{ candidate: CandidateRow; strategy: string }[]> {
    const twin = alias(candidates, 'twin');
    const earlierTwin = this.db
      .select({ found: sql`1` })
      .from(twin)
      .where(
        and(
          eq(twin.fingerprint, candidates.fingerprint),
          eq(twin.problem, candidates.problem),
          isNotNull(twin.merit),
          sql`(${twin.createdAt}, ${twin.search}, ${twin.number}) < (${candidates.createdAt}, ${candidates.search}, ${candidates.number})`,
        ),
      );
    return this.db
      .select({ candidate: candidates, strategy: searches.strategy })
      .from(candidates)
      .innerJoin(searches, eq(searches.id, candidates.search))
      .where(and(eq(candidates.problem, problem), isNotNull(candidates.merit), notExists(earlierTwin)))
      .orderBy(
        sql`${candidates.merit} desc nulls last`,
        asc(candidates.createdAt),
        asc(candidates.search),
        asc(candidates.number),
      )
      .offset(offset)
      .limit(limit);
  }

  async program(hash: string): Promise<Program> {
    const [row] = await this.db
      .select({ entry: programs.entry, files: programs.files, artifact: artifacts.text })
      .from(programs)
      .leftJoin(artifacts, eq(artifacts.hash, programs.artifact))
      .where(eq(programs.hash, hash));
    if (!row) throw new Error(`The database has lost the program ${hash}`);
    const { entry, files, artifact } = row;
    return { entry, files: artifact === null ? files : { ...files, [ARTIFACT_FILE]: artifact } };
  }

  async evaluation(id: string): Promise<EvaluationRow> {
    const [found] = await this.db
      .select({ row: evaluations, artifact: artifacts.text })
      .from(evaluations)
      .leftJoin(artifacts, eq(artifacts.hash, evaluations.artifact))
      .where(eq(evaluations.id, id));
    if (!found) throw new Error(`The database has lost the evaluation ${id}`);
    const { row, artifact } = found;
    return artifact === null ? row : { ...row, result: { ...row.result, artifact: JSON.parse(artifact) } };
  }

  async heldOut(search: string, candidate: number): Promise<EvaluationRow | undefined> {
    const isIt = and(
      eq(evaluations.search, search),
      eq(evaluations.candidate, candidate),
      eq(evaluations.split, 'test'),
    );
    return (await this.db.select().from(evaluations).where(isIt).limit(1))[0];
  }

  async call(search: string, number: number): Promise<CallRow | undefined> {
    const [row] = await this.db
      .select()
      .from(calls)
      .where(and(eq(calls.search, search), eq(calls.number, number)));
    return row;
  }

  calls(search: string, { after = -1, limit }: Range): Promise<CallRow[]> {
    return this.db
      .select()
      .from(calls)
      .where(and(eq(calls.search, search), gt(calls.number, after)))
      .orderBy(asc(calls.number))
      .limit(limit);
  }

  pendingCalls(search: string): Promise<CallRow[]> {
    return this.db
      .select()
      .from(calls)
      .where(and(eq(calls.search, search), eq(calls.status, 'pending')));
  }

  nextCallNumber(search: string): Promise<number> {
    return this.#nextNumber(calls, search);
  }

  /** The messages of a call, put together from their parts. */
  async prompt(call: CallRow): Promise<Message[]> {
    const hashes = call.prompt.flatMap((message) => message.parts);
    const found = await this.db
      .select()
      .from(parts)
      .where(and(eq(parts.search, call.search), inArray(parts.hash, hashes)));
    const texts = new Map(found.map(({ hash, text }) => [hash, text]));
    return call.prompt.map(({ role, parts }) => ({ role, parts: parts.map((hash) => texts.get(hash) ?? '') }));
  }

  notes(search: string, candidate?: number): Promise<NoteRow[]> {
    const isAbout = candidate === undefined ? undefined : eq(notes.candidate, candidate);
    return this.db
      .select()
      .from(notes)
      .where(and(eq(notes.search, search), isAbout))
      .orderBy(asc(notes.number));
  }

  /** The latest notes of one kind from all other searches, with their problems' names. None about excluded candidates. */
  notesElsewhere(search: string, kind: string, limit: number): Promise<{ note: NoteRow; problem: string }[]> {
    return this.db
      .select({ note: notes, problem: problems.name })
      .from(notes)
      .innerJoin(searches, eq(searches.id, notes.search))
      .innerJoin(problems, eq(problems.hash, searches.problem))
      .leftJoin(candidates, and(eq(candidates.search, notes.search), eq(candidates.number, notes.candidate)))
      .where(and(ne(notes.search, search), eq(notes.kind, kind), sql`${candidates.excluded} is not true`))
      .orderBy(desc(notes.createdAt))
      .limit(limit);
  }

  events(search: string, { after = 0, limit }: Range): Promise<{ event: EventRow; candidate: CandidateRow | null }[]> {
    return this.db
      .select({ event: events, candidate: candidates })
      .from(events)
      .leftJoin(candidates, and(eq(candidates.search, events.search), eq(candidates.number, events.candidate)))
      .where(and(eq(events.search, search), gt(events.sequence, after)))
      .orderBy(asc(events.sequence))
      .limit(limit);
  }

  /** Every event but the outcomes of candidates. */
  happenings(search: string, { after = 0, limit }: Range): Promise<EventRow[]> {
    return this.db
      .select()
      .from(events)
      .where(and(eq(events.search, search), gt(events.sequence, after), isNull(events.candidate)))
      .orderBy(asc(events.sequence))
      .limit(limit);
  }

  /** Takes the driver's rows as they are. Drizzle's are slow to make and large to keep, and a search keeps them all. */
  async #candidates(search: string, condition: SQL | undefined, limit: number): Promise<CandidateRow[]> {
    const rows = await this.db.execute<CandidateRow>(sql`
      select ${CANDIDATE_FIELDS} from ${candidates}
      where ${and(eq(candidates.search, search), condition)}
      order by ${candidates.number} limit ${limit}`);
    return Array.from(rows, (row) => Object.assign(row, { createdAt: new Date(row.createdAt) }));
  }

  async #nextNumber(table: typeof calls | typeof candidates, search: string): Promise<number> {
    const [row] = await this.db
      .select({ last: max(table.number) })
      .from(table)
      .where(eq(table.search, search));
    return (row?.last ?? -1) + 1;
  }
}
