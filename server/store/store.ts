import { DrizzleQueryError } from 'drizzle-orm';
import { AnswerStore } from './answers.ts';
import type { Database } from './database.ts';
import { describeOutage, isOutage } from './faults.ts';
import { HistoryStore } from './history.ts';
import { Journal } from './journal.ts';
import { ProblemStore } from './problems.ts';
import { SearchStore } from './searches.ts';
import { TokenStore } from './tokens.ts';

/** Everything that is kept, and no policy about it. */
export class Store {
  readonly journal: Journal;
  readonly problems: ProblemStore;
  readonly searches: SearchStore;
  readonly history: HistoryStore;
  readonly tokens: TokenStore;
  readonly answers: AnswerStore;

  constructor(readonly database: Database) {
    this.journal = new Journal(database.sql);
    this.problems = new ProblemStore(database.db);
    this.searches = new SearchStore(database.db);
    this.history = new HistoryStore(database.db);
    this.tokens = new TokenStore(database.db);
    this.answers = new AnswerStore(database.db);
  }

  /** Why the database cannot be used just now. */
  get outage(): string | null {
    return this.journal.outage ?? this.database.ownership?.outage ?? null;
  }

  /** The outage that explains a failure, even one that has only just begun. */
  outageBehind(error: unknown): string | null {
    return this.outage ?? (error instanceof DrizzleQueryError && isOutage(error) ? describeOutage(error) : null);
  }

  async close(): Promise<void> {
    await this.journal.close();
    await this.database.close();
  }
}
