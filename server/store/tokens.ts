import { asc, eq, sql } from 'drizzle-orm';
import type { Db } from './database.ts';
import { tokens, type TokenRow } from './schema.ts';

export class TokenStore {
  constructor(private readonly db: Db) {}

  async add(row: TokenRow): Promise<void> {
    await this.db.insert(tokens).values(row);
  }

  async find(id: string): Promise<TokenRow | undefined> {
    return (await this.db.select().from(tokens).where(eq(tokens.id, id)))[0];
  }

  async byHash(hash: string): Promise<TokenRow | undefined> {
    return (await this.db.select().from(tokens).where(eq(tokens.hash, hash)))[0];
  }

  list(): Promise<TokenRow[]> {
    return this.db.select().from(tokens).orderBy(asc(tokens.createdAt));
  }

  /** Books dollars that belong to no search. */
  async charge(id: string, usd: number): Promise<void> {
    await this.db
      .update(tokens)
      .set({ deletedUsd: sql`${tokens.deletedUsd} + ${usd}` })
      .where(eq(tokens.id, id));
  }

  /** The row stays, since searches name their owner. */
  async revoke(id: string): Promise<void> {
    await this.db.update(tokens).set({ revoked: true }).where(eq(tokens.id, id));
  }
}
