import { and, asc, desc, eq, gt, inArray, sql } from 'drizzle-orm';
import type { Files } from '../../worker/job.ts';
import { hashOf } from '../hash.ts';
import type { Db } from './database.ts';
import { answers, blobs, evaluations, problems, programs, type ProblemRow } from './schema.ts';

/** Well below PostgreSQL's limit on the parameters of one statement. */
const BLOBS_PER_INSERT = 100;

export class ProblemStore {
  constructor(private readonly db: Db) {}

  /** Stores the files as the next version under their name. */
  add(row: Omit<ProblemRow, 'version' | 'files' | 'createdAt'>, files: Files): Promise<ProblemRow> {
    const stored = Object.entries(files).map(([path, content]) => ({
      path,
      hash: hashOf(content),
      content: Buffer.from(content),
      isText: typeof content === 'string',
    }));
    return this.db.transaction(async (db) => {
      for (let start = 0; start < stored.length; start += BLOBS_PER_INSERT) {
        await db
          .insert(blobs)
          .values(stored.slice(start, start + BLOBS_PER_INSERT))
          .onConflictDoNothing();
      }
      const newest = await new ProblemStore(db).find(row.name);
      const added = {
        ...row,
        version: (newest?.version ?? 0) + 1,
        files: Object.fromEntries(stored.map(({ path, hash }) => [path, hash])),
        createdAt: new Date(),
      };
      await db.insert(problems).values(added);
      return added;
    });
  }

  /** Says whether the version is still there. */
  async update(
    hash: string,
    values: Partial<Pick<ProblemRow, 'seedScore' | 'seedPicture' | 'check'>>,
  ): Promise<boolean> {
    const updated = await this.db
      .update(problems)
      .set(values)
      .where(eq(problems.hash, hash))
      .returning({ hash: problems.hash });
    return updated.length > 0;
  }

  /** One that belongs to no search. */
  async addEvaluation(
    program: typeof programs.$inferInsert,
    evaluation: typeof evaluations.$inferInsert,
  ): Promise<void> {
    await this.db.insert(programs).values(program).onConflictDoNothing();
    await this.db.insert(evaluations).values(evaluation);
  }

  async byHash(hash: string): Promise<ProblemRow | undefined> {
    const [row] = await this.db.select().from(problems).where(eq(problems.hash, hash));
    return row;
  }

  /** The given version, or else the newest. */
  async find(name: string, version?: number): Promise<ProblemRow | undefined> {
    const [row] = await this.db
      .select()
      .from(problems)
      .where(
        and(eq(problems.name, name), version !== undefined ? sql`${problems.version} = ${version}::bigint` : undefined),
      )
      .orderBy(desc(problems.version))
      .limit(1);
    return row;
  }

  /** Newest first. */
  versions(name: string): Promise<Pick<ProblemRow, 'hash' | 'version' | 'seedScore' | 'createdAt'>[]> {
    const { hash, version, seedScore, createdAt } = problems;
    return this.db
      .select({ hash, version, seedScore, createdAt })
      .from(problems)
      .where(eq(problems.name, name))
      .orderBy(desc(version));
  }

  /** The newest version of each problem, by name. */
  list(after = '', limit = 1000): Promise<ProblemRow[]> {
    return this.db
      .selectDistinctOn([problems.name])
      .from(problems)
      .where(gt(problems.name, after))
      .orderBy(asc(problems.name), desc(problems.version))
      .limit(limit);
  }

  async files(row: ProblemRow): Promise<Files> {
    const found = await this.db
      .select()
      .from(blobs)
      .where(inArray(blobs.hash, Object.values(row.files)));
    const contents = new Map(
      found.map(({ hash, content, isText }) => [hash, isText ? Buffer.from(content).toString() : content]),
    );
    return Object.fromEntries(
      Object.entries(row.files).map(([path, hash]) => {
        const content = contents.get(hash);
        if (content === undefined) throw new Error(`The database has lost ${path} of ${row.name}`);
        return [path, content];
      }),
    );
  }

  /** Removes every version. Their searches must have gone first. */
  async remove(name: string): Promise<void> {
    await this.db.transaction(async (db) => {
      await db.delete(problems).where(eq(problems.name, name));
      await db.delete(answers).where(eq(answers.problem, name));
      await db
        .delete(blobs)
        .where(sql`${blobs.hash} not in (select value from ${problems}, json_each_text(${problems.files}))`);
    });
  }
}
