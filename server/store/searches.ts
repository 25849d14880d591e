import { and, desc, eq, or, sql, type SQL } from 'drizzle-orm';
import type { Db } from './database.ts';
import {
  artifacts,
  candidates,
  evaluations,
  problems,
  programs,
  searches,
  tokens,
  type ProblemRow,
  type SearchRow,
} from './schema.ts';
import type { SearchStatus } from './values.ts';

/** A search, with what it takes from its problem to be shown. */
export interface SearchListing {
  search: SearchRow;
  problem: Pick<ProblemRow, 'name' | 'version' | 'manifest' | 'runtime'>;
}

export interface SearchFilter {
  problem?: string;
  status?: SearchStatus;
  comparison?: string;
  owner?: string;
  /** The id of the last search on the page before. */
  after?: string;
  limit?: number;
}

export class SearchStore {
  constructor(private readonly db: Db) {}

  /** The held-out score of a problem version's own seed, which forks do not start from. */
  async seedTestScore(problem: string): Promise<number | null> {
    const isTested = sql`${searches.forkedFrom} is null and ${searches.first} ->> 'testScore' is not null`;
    const [row] = await this.db
      .select({ first: searches.first })
      .from(searches)
      .where(and(eq(searches.problem, problem), isTested))
      .limit(1);
    return row?.first?.testScore ?? null;
  }

  async find(id: string): Promise<SearchListing | undefined> {
    return (await this.#select(eq(searches.id, id)))[0];
  }

  async byIdempotencyKey(key: string): Promise<SearchRow | undefined> {
    return (await this.#select(eq(searches.idempotencyKey, key)))[0]?.search;
  }

  /** Newest first. */
  list({ problem, status, comparison, owner, after, limit }: SearchFilter = {}): Promise<SearchListing[]> {
    const conditions = [
      problem ? eq(problems.name, problem) : undefined,
      status ? eq(searches.status, status) : undefined,
      comparison ? eq(searches.comparison, comparison) : undefined,
      owner ? eq(searches.owner, owner) : undefined,
      // Ids begin with their time of creation, so they order searches even when the one named has been deleted.
      after ? sql`${searches.id} collate "C" < ${sql.param(after, searches.id)}` : undefined,
    ];
    return this.#select(and(...conditions), limit);
  }

  /** Those that a starting server has work to do on. */
  unfinished(): Promise<SearchListing[]> {
    return this.#select(or(eq(searches.status, 'running'), eq(searches.busy, true)));
  }

  /** Removes a search with its history, and the programs and artifacts that nothing else refers to. */
  async remove(id: string): Promise<void> {
    await this.db.transaction(async (db) => {
      const [gone] = await db.delete(searches).where(eq(searches.id, id)).returning();
      const deletedUsd = sql`${tokens.deletedUsd} + ${gone?.usage.usd ?? 0}`;
      if (gone?.owner) await db.update(tokens).set({ deletedUsd }).where(eq(tokens.id, gone.owner));
      await db.delete(programs).where(sql`
        not exists (select from ${candidates} where ${candidates.program} = ${programs.hash})
        and not exists (select from ${candidates} where ${candidates.base} = ${programs.hash})
        and not exists (select from ${evaluations} where ${evaluations.program} = ${programs.hash})`);
      await db.delete(artifacts).where(sql`
        not exists (select from ${programs} where ${programs.artifact} = ${artifacts.hash})
        and not exists (select from ${evaluations} where ${evaluations.artifact} = ${artifacts.hash})`);
    });
    // Without this the space would not be reused until the next upkeep.
    await this.db.execute(
      sql`vacuum searches, candidates, calls, programs, artifacts, parts, evaluations, notes, events`,
    );
  }

  #select(where: SQL | undefined, limit = 2 ** 31 - 1): Promise<SearchListing[]> {
    return this.db
      .select({
        search: searches,
        problem: {
          name: problems.name,
          version: problems.version,
          manifest: problems.manifest,
          runtime: problems.runtime,
        },
      })
      .from(searches)
      .innerJoin(problems, eq(problems.hash, searches.problem))
      .where(where)
      .orderBy(desc(sql`${searches.id} collate "C"`))
      .limit(limit);
  }
}
