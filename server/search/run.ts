import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Program } from '../../worker/job.ts';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import type { SearchRow } from '../store/schema.ts';
import type { SearchStatus } from '../store/values.ts';
import type { Candidate } from './candidate.ts';
import { goalReached, summingUp } from './ending.ts';
import { Halted, unlessHalted } from './halted.ts';
import { Loop } from './loop.ts';
import type { Recorder } from './recorder.ts';
import type { Budget } from './request.ts';
import { Tally } from './tally.ts';
import { Workshop, type Supplies } from './workshop.ts';

/** How often the time used is written down and checked. */
const TICK_MS = 1000;
/** A search whose time is up waits this long for work in flight. What comes later is still recorded. */
const OVERTIME_SECONDS = 10;
/** Steps that have finished but for their write. Past this many, new ones wait for the database. */
const UNWRITTEN_STEPS = 256;

function controller(): AbortController {
  const made = new AbortController();
  setMaxListeners(0, made.signal);
  return made;
}

/** The life of one search in this process: it keeps steps in flight while the search runs, and ends it in good order. */
export class Run {
  readonly row: SearchRow;
  readonly workshop: Workshop;
  tally: Tally;
  readonly #loop: Loop;
  readonly #seeds: Candidate[];
  readonly #work = new Set<Promise<void>>();
  readonly #closing = controller();
  readonly #abandoned = controller();
  /** One for each spell of running. Steps keep the one that they started under. */
  #spell = controller();
  /** Why the search will complete as soon as its work is done. */
  #ending: string | undefined;
  #ticker: NodeJS.Timeout | undefined;
  #isAwake = false;

  constructor(
    readonly recorder: Recorder,
    supplies: Supplies,
  ) {
    this.row = recorder.row;
    this.workshop = new Workshop(recorder, supplies, {
      closing: this.#closing.signal,
      abandoned: this.#abandoned.signal,
      pause: (reason) => this.row.status === 'running' && this.#setStatus('paused', reason, true),
      wake: () => this.wake(),
    });
    this.tally = new Tally(recorder.population, supplies.problem.manifest);
    this.#loop = new Loop(this.workshop);
    this.#seeds = recorder.population.candidates.filter(({ operator }) => operator === 'seed');
  }

  get isIdle(): boolean {
    return this.row.status !== 'running' && this.#work.size === 0;
  }

  /** Takes up where the history leaves off. */
  start(): Promise<void> {
    if (this.row.status === 'running') this.#beginSpell();
    return this.#track(this.#loop.finishPending());
  }

  /** Calls in flight are not cut short: they are paid for, so their replies are stored and scored. */
  pause(reason = 'Paused on request.', fault = false): void {
    if (this.row.status === 'paused') return;
    this.#expect('paused', 'running');
    this.#setStatus('paused', reason, fault);
  }

  stop(): void {
    if (this.row.status === 'stopped') return;
    this.#expect('stopped', 'running', 'paused');
    this.#setStatus('stopped', 'Stopped on request.');
  }

  resume(budget: Budget): void {
    this.#expect('resumed', 'running', 'paused', 'completed');
    if (this.row.status === 'completed' && JSON.stringify(budget) === JSON.stringify(this.row.budget)) {
      throw new Refusal('The search has completed. To continue it, resume it with a larger budget.', 409);
    }
    this.row.budget = budget;
    this.recorder.save();
    if (this.row.status !== 'running') this.#setStatus('running', null);
    void this.start();
  }

  guide(text: string): void {
    this.row.guidance = text.trim() || null;
    this.recorder.event('guidance', { text });
  }

  inject(program: Program): Candidate {
    const candidate = this.recorder.admit({ operator: 'inject', program });
    this.recorder.event('inject', { candidate: candidate.number });
    void this.#track(this.#loop.finishPending());
    return candidate;
  }

  async exclude(root: Candidate): Promise<void> {
    const { population } = this.recorder;
    if (root.number === 0)
      throw new Refusal('The seed cannot be excluded. Stop the search, or fork it from another candidate.');
    if (root.excluded) return;
    this.recorder.event('exclude', { candidate: root.number });
    const subtree = population.subtree(root);
    for (const candidate of subtree) this.recorder.update(Object.assign(candidate, { excluded: true, merit: null }));
    this.workshop.breeder.replay();
    this.tally = new Tally(population, this.workshop.problem.manifest);
    await this.#track(this.workshop.title.passOn());
  }

  /** Starts nothing new, and gives calls in flight some time. A running search stays running, for the next start. */
  async close(graceMs: number): Promise<void> {
    this.#closing.abort(new Halted());
    this.#endSpell();
    const timer = setTimeout(() => this.#abandoned.abort(new Halted()), graceMs);
    const drained = async (): Promise<void> => {
      while (this.#work.size > 0) await Promise.all(this.#work);
    };
    await Promise.race([drained(), delay(graceMs + TICK_MS, undefined, { ref: false })]);
    clearTimeout(timer);
    this.recorder.seal();
  }

  /** Looks for something to do, once the events of this turn are in. */
  wake(): void {
    if (this.#isAwake) return;
    this.#isAwake = true;
    setImmediate(() => {
      this.#isAwake = false;
      try {
        this.#advance();
      } catch (error) {
        this.#fail(error);
      }
    });
  }

  #advance(): void {
    const { ledger, store } = this.workshop;
    if (this.row.status !== 'running' || this.#closing.signal.aborted) return;
    ledger.tick(store.journal.outage === null);
    if (store.journal.outage) return;
    this.#ending ??= goalReached(this.row, this.recorder.population, this.workshop.problem.manifest.direction);
    if (this.#ending) this.#spell.abort(new Halted());
    while (!this.#ending && !ledger.blocking() && this.#hasRoom()) {
      const step = this.#loop.start(this.#spell.signal);
      if (!step) break;
      void this.#track(step);
    }
    const isOvertime = this.row.usage.seconds > (this.row.budget.seconds ?? Infinity) + OVERTIME_SECONDS;
    if (this.#work.size > 0 && !isOvertime) return;
    const { status, reason, fault } = summingUp(this.row, this.recorder.population, this.#ending, ledger.blocking());
    this.#setStatus(status, reason, fault);
  }

  #hasRoom(): boolean {
    const { concurrency, counts } = this.row;
    const { proposing } = this.#loop;
    // One step at a time makes a search repeatable. The first step waits for all the seeds.
    if ((concurrency === 1 && this.#work.size > 0) || this.#seeds.some(({ status }) => status === 'pending'))
      return false;
    const backlog = Math.max(concurrency, 2 * this.workshop.examiner.scorer.capacity);
    return (
      this.recorder.population.best !== undefined &&
      proposing.model < concurrency &&
      proposing.modelFree + (counts.pending ?? 0) < backlog &&
      this.#work.size < concurrency + backlog + UNWRITTEN_STEPS
    );
  }

  /** Never rejects: a fault of the system pauses the search, and leaves its candidates pending for the resume. */
  #track(work: Promise<void>): Promise<void> {
    const tracked = unlessHalted(work)
      .catch((error: unknown) => this.#fail(error))
      .then(() => {
        this.#work.delete(tracked);
        this.#markBusy();
        this.wake();
      });
    this.#work.add(tracked);
    this.#markBusy();
    return tracked;
  }

  #markBusy(): void {
    const busy = this.#work.size > 0 || Boolean(this.row.counts.pending);
    if (busy === this.row.busy) return;
    this.row.busy = busy;
    this.recorder.save();
  }

  #fail(error: unknown): void {
    if (this.#closing.signal.aborted) return;
    const reason = `Ramify could not do its work: ${messageOf(error)}`;
    if (this.row.status === 'running') this.#setStatus('paused', `${reason} Resume the search to try again.`, true);
    else this.recorder.warn(reason);
  }

  #expect(action: string, ...statuses: SearchStatus[]): void {
    if (statuses.includes(this.row.status)) return;
    throw new Refusal(
      `The search is ${this.row.status}, so it cannot be ${action}. Fork it to go on from its best.`,
      409,
    );
  }

  #setStatus(status: SearchStatus, reason: string | null, fault = false): void {
    if (status !== 'running') this.#endSpell();
    Object.assign(this.row, { status, reason, fault });
    this.recorder.event('status', { status, reason });
  }

  #beginSpell(): void {
    const { ledger, caller, watchdog } = this.workshop;
    if (this.#spell.signal.aborted) this.#spell = controller();
    this.#ending = undefined;
    ledger.reopen();
    ledger.tick(true);
    caller.reopen();
    watchdog.reset();
    clearInterval(this.#ticker);
    this.#ticker = setInterval(() => {
      this.recorder.save();
      this.wake();
    }, TICK_MS);
  }

  #endSpell(): void {
    clearInterval(this.#ticker);
    this.workshop.ledger.tick(false);
    this.#spell.abort(new Halted());
  }
}
