import type { Logger } from 'pino';
import type { Config } from '../config.ts';
import type { Catalog } from '../models/catalog.ts';
import type { PromptQueue } from '../models/external.ts';
import type { EvaluationQueue } from '../problems/external.ts';
import type { ProblemRegistry } from '../problems/registry.ts';
import type { Searches } from '../search/service.ts';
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
  external: { prompts: PromptQueue; evaluations: EvaluationQueue };
  workers(): Promise<WorkerSummary[]>;
  /** Aborts when the server begins to shut down. */
  closing: AbortSignal;
}
