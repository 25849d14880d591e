import type { Result, Scorer } from '../../worker/job.ts';
import type { Catalog } from '../models/catalog.ts';
import type { Model } from '../models/model.ts';
import type { Problem } from '../problems/problem.ts';
import { Random } from '../random.ts';
import type { Store } from '../store/store.ts';
import { Breeder } from './breeder.ts';
import { Caller } from './caller.ts';
import type { Candidate } from './candidate.ts';
import { EditRecord } from './edit-record.ts';
import { Examiner } from './examiner.ts';
import { Ledger } from './ledger.ts';
import { Templates } from './prompt/templates.ts';
import type { Outcome, Recorder } from './recorder.ts';
import { resolveSettings } from './settings.ts';
import { Title } from './title.ts';
import { Watchdog } from './watchdog.ts';

/** What a search is given from outside. */
export interface Supplies {
  store: Store;
  catalog: Catalog;
  scorer: Scorer;
  problem: Problem;
  version: number;
  noisy: boolean;
  models: Model[];
}

/** How the tools reach the run that owns them. */
export interface Supervisor {
  /** Aborts when the server is ending: evaluations that have not started wait for its next start. */
  closing: AbortSignal;
  /** Aborts when even calls in flight must end. */
  abandoned: AbortSignal;
  pause(reason: string): void;
  /** Something has changed that may make room for another step. */
  wake(): void;
}

/** The tools of one search, put together. */
export class Workshop {
  readonly store: Store;
  readonly catalog: Catalog;
  readonly problem: Problem;
  readonly version: number;
  readonly models: Model[];
  readonly templates: Templates;
  readonly breeder: Breeder;
  readonly ledger: Ledger;
  readonly caller: Caller;
  readonly examiner: Examiner;
  readonly title: Title;
  readonly edits = new EditRecord();
  readonly watchdog = new Watchdog();

  constructor(
    readonly recorder: Recorder,
    { store, catalog, scorer, problem, version, noisy, models }: Supplies,
    readonly supervisor: Supervisor,
  ) {
    const { row, population, notes } = recorder;
    const settings = resolveSettings(row.settings);
    this.store = store;
    this.catalog = catalog;
    this.problem = problem;
    this.version = version;
    this.models = models;
    this.templates = new Templates(problem.prompts);
    this.breeder = new Breeder(settings, models, {
      problem,
      population,
      notes,
      budget: () => row.budget,
      random: (...labels) => new Random(row.seed, ...labels),
    });
    this.ledger = new Ledger(row, problem.manifest.stages.length + 1);
    this.caller = new Caller(recorder, this.ledger, supervisor.abandoned, supervisor.pause);
    this.examiner = new Examiner(problem, scorer, recorder, this.ledger, supervisor.closing, settings.warmStart);
    this.title = new Title(problem, noisy, this.examiner, recorder, this.ledger);
  }

  /** Records a candidate's outcome, and tells all who learn from it. */
  settle(candidate: Candidate, outcome: Outcome, result?: Result): void {
    this.ledger.tick(this.recorder.row.status === 'running');
    this.recorder.settle(candidate, outcome);
    this.breeder.observe(candidate);
    const trouble = this.watchdog.sawOutcome(candidate, result);
    if (trouble) this.supervisor.pause(trouble);
    this.supervisor.wake();
  }
}
