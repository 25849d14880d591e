import { inArray, sql } from 'drizzle-orm';
import type { Db } from './database.ts';
import { type AnswerRow, answers } from './schema.ts';

export class AnswerStore {
  constructor(private readonly db: Db) {}

  async find(keys: string[]): Promise<Map<string, AnswerRow>> {
    const rows = await this.db.select().from(answers).where(inArray(answers.key, keys));
    return new Map(rows.map((row) => [row.key, row]));
  }

  /** Gives the answer that stands. Where two evaluations asked at once, that is the first, as a replay will find it. */
  async add(row: AnswerRow): Promise<AnswerRow> {
    const unchanged = { target: answers.key, set: { key: sql`excluded.key` } };
    const [stored = row] = await this.db.insert(answers).values(row).onConflictDoUpdate(unchanged).returning();
    return stored;
  }
}
