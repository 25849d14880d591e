import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Slots } from '../../worker/slots.ts';
import { Refusal } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { describeFault } from '../store/faults.ts';
import type { SearchRow } from '../store/schema.ts';
import type { SearchListing } from '../store/searches.ts';
import type { Store } from '../store/store.ts';
import { parseCandidateId } from '../store/values.ts';
import { checkBudget, type NewSearch, type SearchFactory } from './create.ts';
import { modelsOf, Run } from './engine/run.ts';
import { History } from './history/history.ts';
import { loadHistory } from './history/load.ts';
import { HARD_LIMITS, type Budget, type SearchRequest } from './request.ts';
import { checkCap, type Commitment } from './spending-cap.ts';

/** A page that shows a search reads it again and again, so it stays in memory this long after each request. */
const LINGER_MS = 30_000;
/** Starting a search waits this long for its seed, so that the reply mostly has a best already. */
const SEED_WAIT_MS = 500;

export interface StartOptions {
  /** The candidate to fork from. */
  origin?: string;
  /** The token that pays. */
  owner?: string | null;
  idempotencyKey?: string;
}

interface Entry {
  loading: Promise<Run>;
  run?: Run;
  linger?: NodeJS.Timeout;
}

/** Starts, steers and deletes searches. Only those that have work to do, or have just been asked for, are in memory. */
export class Searches {
  readonly events = new EventEmitter<{ removed: [id: string] }>().setMaxListeners(0);
  readonly #entries = new Map<string, Entry>();
  /** Two requests with one idempotency key must not both find it unused. */
  readonly #keyed = new Slots(1);
  /** Nor may two both take the last of a spending cap. */
  readonly #committing = new Slots(1);
  #isClosing = false;

  constructor(
    private readonly store: Store,
    readonly factory: SearchFactory,
  ) {}

  /** Of the searches that are in memory. */
  get rows(): Readonly<SearchRow>[] {
    return [...this.#entries.values()].flatMap(({ run }) => run?.history.row ?? []);
  }

  /** Carries on with whatever was under way when the server last ended. */
  async resumeAll(onFault: (id: string, error: unknown) => void): Promise<void> {
    for (const { search } of await this.store.searches.unfinished()) {
      try {
        void (await this.open(search.id)).start();
      } catch (error) {
        // One search that cannot be loaded must not keep the others from running.
        onFault(search.id, error);
        const history = new History(this.store, search);
        if (search.status === 'running')
          history.setStatus('paused', `Ramify could not load the search: ${String(error)}`, true);
        await history.commit();
      }
    }
  }

  /** Returns the id of the search. */
  async start(request: SearchRequest, { origin, owner = null, idempotencyKey }: StartOptions = {}): Promise<string> {
    const { id } = await this.once([request, origin], { owner, idempotencyKey }, async (keys) => {
      const search = await this.factory.create(request, origin);
      await this.launch([search], { ...keys, owner });
      const source = origin && parseCandidateId(origin)?.search;
      if (source)
        await this.steer(source, ({ history }) => history.event('fork', { candidate: origin, search: search.row.id }));
      return search.row;
    });
    return id;
  }

  /** Calls `launch`, which must put `keys` in one row and return it; unless this key has started a search before. */
  once(
    request: unknown,
    { owner = null, idempotencyKey }: StartOptions,
    launch: (keys: Partial<SearchRow>) => Promise<SearchRow>,
  ): Promise<SearchRow> {
    this.#expectStorage();
    if (idempotencyKey === undefined) return launch({});
    const keys = { idempotencyKey: hashOf(`${owner} ${idempotencyKey}`), requestHash: hashOf(JSON.stringify(request)) };
    return this.#keyed.hold({}, async () => {
      const earlier = await this.store.searches.byIdempotencyKey(keys.idempotencyKey);
      if (!earlier) return launch(keys);
      if (earlier.requestHash === keys.requestHash) return earlier;
      throw new Refusal(
        `This Idempotency-Key started the search ${earlier.id} with another request. Use a new key for a new search.`,
      );
    });
  }

  /** Starts all of them, or none. Nothing is spent before they are stored. */
  async launch(searches: NewSearch[], extras: Partial<SearchRow> & Pick<SearchRow, 'owner'>): Promise<void> {
    const wanted = searches.map(({ row, inputs }) => ({ budget: row.budget, models: modelsOf(inputs) }));
    const runs = await this.#withinCap(extras.owner, wanted, async () => {
      const created = searches.map((search) => this.#create(search, extras));
      try {
        await this.#stored(created);
        this.#expectStorage();
        return created;
      } catch (error) {
        for (const { history } of created) history.discard(error);
        if (error instanceof Refusal || (await this.store.problems.byHash(searches[0]?.row.problem ?? ''))) throw error;
        throw new Refusal('The problem has just been deleted. Submit it again.', 404);
      }
    });
    await Promise.race([Promise.all(runs.map((run) => run.start())), delay(SEED_WAIT_MS)]);
    await this.#stored(runs);
  }

  /** Resumes a search with some limits raised or removed. A token with a cap can resume only its own. */
  async resume(id: string, raised: Budget | undefined, by: string | null, removed: string[] = []): Promise<void> {
    this.#expectStorage();
    const run = await this.open(id);
    const [{ row }, { models, asking }] = [run.history, run.inputs];
    const kept = Object.entries(row.budget).filter(([limit]) => !removed.includes(limit));
    const budget: Budget = { ...Object.fromEntries(kept), ...raised };
    if (HARD_LIMITS.every((limit) => budget[limit] === undefined))
      throw new Refusal(`remove: keep at least one hard limit: ${HARD_LIMITS.join(', ')}.`);
    checkBudget(budget, models, asking?.model);
    this.factory.checkRunnable(run.inputs.problem);
    if (by !== null && by !== row.owner && (await this.store.tokens.find(by))?.capUsd !== null)
      throw new Refusal('A token with a spending cap can resume only its own searches. Fork this one instead.', 403);
    await this.#withinCap(row.owner, [{ budget, models: modelsOf(run.inputs), replaces: id }], () =>
      this.steer(id, (each) => each.resume(budget)),
    );
  }

  /** As it is stored. While the database is away, a search in memory is shown from there, as paused. */
  async find(id: string): Promise<SearchListing> {
    const { outage } = this.store.journal;
    const run = this.#entries.get(id)?.run;
    if (outage && run) {
      const [{ row }, { problem, version }] = [run.history, run.inputs];
      const search =
        row.status === 'running' ? { ...row, status: 'paused' as const, reason: outage, fault: true } : row;
      return {
        search,
        problem: { name: problem.manifest.name, version, manifest: problem.manifest, runtime: problem.harness.runtime },
      };
    }
    const found = await this.store.searches.find(id);
    if (!found) throw new Refusal(`There is no search "${id}". Check the id; it may have been deleted.`, 404);
    return found;
  }

  /** Brings a search into memory, to be read or steered. */
  open(id: string): Promise<Run> {
    this.#expectOpen();
    const entry = this.#entries.get(id) ?? { loading: this.#load(id) };
    this.#entries.set(id, entry);
    clearTimeout(entry.linger);
    entry.linger = setTimeout(() => {
      entry.linger = undefined;
      this.#dropIfIdle(id);
    }, LINGER_MS).unref();
    return entry.loading;
  }

  /** Does something to a search, and resolves once that is stored or the database is found to be away. */
  async steer<Value>(id: string, action: (run: Run) => Value | Promise<Value>): Promise<Value> {
    const run = await this.open(id);
    const value = await action(run);
    await this.#stored([run]);
    return value;
  }

  /** Ends whatever it has in flight, and deletes its history. */
  async remove(id: string): Promise<void> {
    this.#expectStorage();
    await this.find(id);
    const previous = this.#entries.get(id)?.loading;
    // While it goes, nobody may load it again and write to it.
    const loading = Promise.reject(new Refusal(`The search "${id}" has been deleted.`, 404));
    loading.catch(() => undefined);
    this.#entries.set(id, { loading });
    try {
      await (await previous)?.close(0);
      await this.store.journal.inTurn(() => this.store.searches.remove(id));
      this.events.emit('removed', id);
    } finally {
      this.#entries.delete(id);
    }
  }

  async close(graceMs: number): Promise<void> {
    this.#isClosing = true;
    await Promise.allSettled([...this.#entries.values()].map(async ({ loading }) => (await loading).close(graceMs)));
  }

  #withinCap<Value>(owner: string | null, wanted: Commitment[], commit: () => Promise<Value>): Promise<Value> {
    return this.#committing.hold({}, async () => {
      if (owner !== null) await checkCap(this.store, owner, wanted);
      return commit();
    });
  }

  /** A request must not hang for as long as a disk is full. */
  async #stored(runs: Run[]): Promise<void> {
    if (this.store.journal.outage) return;
    const done = new AbortController();
    const outage = once(this.store.journal, 'outage', { signal: done.signal }).catch(() => undefined);
    await Promise.race([Promise.all(runs.map(({ history }) => history.commit())), outage]).finally(() => done.abort());
  }

  #create({ row, inputs, seeds, warnings }: NewSearch, extras: Partial<SearchRow>): Run {
    this.#expectOpen();
    const history = new History(this.store, Object.assign(row, extras));
    history.setStatus('running', null);
    if (row.forkedFrom) history.event('fork', { candidate: row.forkedFrom, search: row.id });
    for (const warning of warnings) history.warn(warning);
    for (const program of seeds) history.admit({ operator: 'seed', program });
    const run = new Run(history, inputs);
    this.#entries.set(row.id, { loading: Promise.resolve(run) });
    return this.#watch(run);
  }

  async #load(id: string): Promise<Run> {
    try {
      await this.store.journal.flush();
      const { search } = await this.find(id);
      const [history, inputs] = await Promise.all([loadHistory(this.store, search), this.factory.inputsFor(search)]);
      return this.#watch(new Run(history, inputs));
    } catch (error) {
      this.#entries.delete(id);
      throw error;
    }
  }

  #watch(run: Run): Run {
    const { row, failed } = run.history;
    Object.assign(this.#entries.get(row.id) ?? {}, { run });
    failed.addEventListener('abort', () => void this.#recover(run).catch(() => undefined));
    return run.on('idle', () => this.#dropIfIdle(row.id));
  }

  #dropIfIdle(id: string): void {
    const { run, linger } = this.#entries.get(id) ?? {};
    if (linger || !run?.isIdle) return;
    // Until its last rows are stored, only memory has them.
    const drop = (): unknown =>
      run.isIdle && !this.#entries.get(id)?.linger && this.#entries.get(id)?.run === run && this.#entries.delete(id);
    run.history.commit().then(drop, drop);
  }

  /** The database has refused a row, so the search goes back to what is stored, if anything is, and pauses there. */
  async #recover(run: Run): Promise<void> {
    const { row, failed } = run.history;
    void run.close(0);
    if (this.#entries.get(row.id)?.run !== run) return;
    this.#entries.delete(row.id);
    const reason = `The database refused a write (${describeFault(failed.reason)}). Resume the search to go on from what is stored.`;
    await this.steer(row.id, (stored) =>
      stored.history.row.status === 'running' ? stored.pause(reason, true) : stored.history.warn(reason),
    );
  }

  #expectOpen(): void {
    if (this.#isClosing) throw new Refusal('The server is shutting down. Try again once it is back.', 503);
  }

  #expectStorage(): void {
    const { outage } = this.store.journal;
    if (outage) throw new Refusal(outage, 503);
  }
}
