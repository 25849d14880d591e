import type { Logger } from 'pino';
import type { Config } from '../config.ts';
import type { Catalog } from '../models/catalog.ts';
import type { PromptDesk } from '../models/external.ts';
import type { EvaluationDesk } from '../problems/external.ts';
import type { ProblemRegistry } from '../problems/registry.ts';
import type { Searches } from '../search/searches.ts';
import type { Store } from '../store/store.ts';
import type { WorkerSummary } from './schemas/service.ts';

/** What routes work with. */
export interface Services {
  config: Config;
  log: Logger;
  store: Store;
  problems: ProblemRegistry;
  searches: Searches;
  catalog: Catalog;
  desks: { prompts: PromptDesk; evaluations: EvaluationDesk };
  workers(): Promise<WorkerSummary[]>;
  /** Aborts when the server begins to shut down. */
  closing: AbortSignal;
}
