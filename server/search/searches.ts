import { setTimeout as delay } from 'node:timers/promises';
import { Slots } from '../../worker/slots.ts';
import { Refusal } from '../errors.ts';
import { hashOf } from '../hash.ts';
import type { SearchRow } from '../store/schema.ts';
import type { SearchListing } from '../store/searches.ts';
import type { Store } from '../store/store.ts';
import { parseCandidateId } from '../store/values.ts';
import { vetBudget } from './blueprint.ts';
import { vetCap, type Commitment } from './cap.ts';
import type { Outfit, Outfitter } from './outfitter.ts';
import { Recorder } from './recorder.ts';
import type { Budget, SearchRequest } from './request.ts';
import { Run } from './run.ts';

/** Searches that are not running stay in memory this long after somebody last looked at them. */
const IDLE_MS = 120_000;
/** Starting a search waits this long for its seed, so that the reply mostly has a best already. */
const SEED_WAIT_MS = 500;

export interface StartOptions {
  /** The candidate to fork from. */
  origin?: string;
  /** The token that pays. */
  owner?: string | null;
  idempotencyKey?: string;
}

/** All searches. Those that run, and those that somebody is looking at, are in memory. */
export class Searches {
  readonly #open = new Map<string, { run: Promise<Run>; loaded?: Run; usedAt: number }>();
  /** Two requests with one idempotency key must not both find it unused. */
  readonly #keyed = new Slots(1);
  readonly #committing = new Slots(1);
  #isClosing = false;

  constructor(
    private readonly store: Store,
    readonly outfitter: Outfitter,
  ) {}

  /** Those that are in memory. */
  get runs(): Run[] {
    return [...this.#open.values()].flatMap(({ loaded }) => loaded ?? []);
  }

  /** Carries on with whatever was under way when the server last ended. */
  async resumeAll(onFault: (id: string, error: unknown) => void): Promise<void> {
    for (const { search } of await this.store.searches.unfinished()) {
      // One search that cannot be loaded must not keep the others from running.
      await this.open(search.id).then(
        (run) => void run.start(),
        async (error: unknown) => {
          onFault(search.id, error);
          const reason = `Ramify could not load the search: ${String(error)}`;
          if (search.status === 'running')
            this.store.journal.put('searches', { ...search, status: 'paused', reason, fault: true });
          await this.store.journal.commit();
        },
      );
    }
  }

  /** Returns the id of the search. */
  async start(request: SearchRequest, { origin, owner = null, idempotencyKey }: StartOptions = {}): Promise<string> {
    const { id } = await this.once([request, origin], { owner, idempotencyKey }, async (keys) => {
      const outfit = await this.outfitter.forRequest(request, origin);
      await this.launch([outfit], { ...keys, owner });
      const source = origin && parseCandidateId(origin)?.search;
      if (source)
        await this.steer(source, (run) => run.recorder.event('fork', { candidate: origin, search: outfit.row.id }));
      return outfit.row;
    });
    return id;
  }

  /** Calls `launch`, which must put `keys` in one row and return it; unless this key has started a search before. */
  once(
    request: unknown,
    { owner = null, idempotencyKey }: StartOptions,
    launch: (keys: Partial<SearchRow>) => Promise<SearchRow>,
  ): Promise<SearchRow> {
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

  /** Starts all of them, or none if their owner's cap does not cover them all. */
  async launch(outfits: Outfit[], extras: Partial<SearchRow> & Pick<SearchRow, 'owner'>): Promise<void> {
    const wanted = outfits.map(({ row, supplies }) => ({ budget: row.budget, models: supplies.models }));
    const seeded = await this.#withinCap(extras.owner, wanted, () =>
      outfits.map((outfit) => this.#begin(outfit, extras)),
    );
    await Promise.race([Promise.all(seeded), delay(SEED_WAIT_MS)]);
    await this.store.journal.commit();
  }

  /** Resumes a search with new totals for the limits given. A token with a cap can resume only its own. */
  async resume(id: string, raised: Budget | undefined, by: string | null): Promise<void> {
    const run = await this.open(id);
    const { row, workshop } = run;
    const budget = { ...row.budget, ...raised };
    vetBudget(budget, workshop.models);
    if (by !== null && by !== row.owner && (await this.store.tokens.find(by))?.capUsd !== null) {
      throw new Refusal('A token with a spending cap can resume only its own searches. Fork this one instead.', 403);
    }
    await this.#withinCap(row.owner, [{ budget, models: workshop.models, replaces: id }], () => run.resume(budget));
  }

  /** One at a time, and stored before the next, so that two requests cannot both take the last of a cap. */
  #withinCap<Value>(owner: string | null, wanted: Commitment[], begin: () => Value): Promise<Value> {
    return this.#committing.hold({}, async () => {
      if (owner !== null) await vetCap(this.store, owner, wanted);
      const value = begin();
      await this.store.journal.commit();
      return value;
    });
  }

  /** Resolves once the seeds are scored. */
  #begin({ row, supplies, seeds }: Outfit, extras: Partial<SearchRow>): Promise<void> {
    this.#expectOpen();
    const recorder = new Recorder(this.store, Object.assign(row, extras));
    recorder.event('status', { status: row.status, reason: null });
    if (row.forkedFrom) recorder.event('fork', { candidate: row.forkedFrom, search: row.id });
    for (const program of seeds) recorder.admit({ operator: 'seed', program });
    const run = new Run(recorder, supplies);
    this.#open.set(row.id, { run: Promise.resolve(run), loaded: run, usedAt: Date.now() });
    return run.start();
  }

  /** As it is stored. While the database is away, a search in memory is shown from there, as paused. */
  async find(id: string): Promise<SearchListing> {
    const { outage } = this.store.journal;
    const run = this.#open.get(id)?.loaded;
    if (outage && run) return stalled(run, outage);
    const found = await this.store.searches.find(id);
    if (!found) throw new Refusal(`There is no search "${id}". GET /api/v1/searches lists them.`, 404);
    return found;
  }

  /** Brings a search into memory, to be read or steered. */
  open(id: string): Promise<Run> {
    this.#expectOpen();
    this.#forgetIdle();
    const known = this.#open.get(id);
    if (known) return Object.assign(known, { usedAt: Date.now() }).run;
    const entry: { run: Promise<Run>; loaded?: Run; usedAt: number } = { run: this.#load(id), usedAt: Date.now() };
    this.#open.set(id, entry);
    entry.run.then(
      (run) => (entry.loaded = run),
      () => this.#open.delete(id),
    );
    return entry.run;
  }

  /** Does something to a search, and resolves once that is stored. */
  async steer<Value>(id: string, action: (run: Run) => Value | Promise<Value>): Promise<Value> {
    const run = await this.open(id);
    const value = await action(run);
    await run.recorder.commit();
    return value;
  }

  /** Ends whatever it has in flight, and deletes its history. */
  async remove(id: string): Promise<void> {
    await this.find(id);
    const previous = this.#open.get(id)?.run;
    // While it goes, nobody may load it again and write to it.
    const gone = Promise.reject(new Refusal(`The search "${id}" has been deleted.`, 404));
    gone.catch(() => undefined);
    this.#open.set(id, { run: gone, usedAt: Date.now() });
    try {
      await (await previous)?.close(0);
      await this.store.journal.inTurn(() => this.store.searches.remove(id));
    } finally {
      this.#open.delete(id);
    }
  }

  async close(graceMs: number): Promise<void> {
    this.#isClosing = true;
    await Promise.allSettled([...this.#open.values()].map(async ({ run }) => (await run).close(graceMs)));
  }

  async #load(id: string): Promise<Run> {
    await this.store.journal.commit();
    const { search } = await this.find(id);
    const [recorder, supplies] = await Promise.all([Recorder.load(this.store, search), this.outfitter.forRow(search)]);
    const run = new Run(recorder, supplies);
    if (search.busy) run.workshop.caller.writeOff(await this.store.history.pendingCalls(id));
    return run;
  }

  #forgetIdle(): void {
    for (const [id, { loaded, usedAt }] of this.#open) {
      if (loaded?.isIdle && Date.now() - usedAt > IDLE_MS) this.#open.delete(id);
    }
  }

  #expectOpen(): void {
    if (this.#isClosing) throw new Refusal('The server is shutting down. Try again once it is back.', 503);
  }
}

/** A search as it stands while nothing can be stored. */
export function stalled({ row, workshop }: Run, outage: string): SearchListing {
  const { manifest } = workshop.problem;
  const search = row.status === 'running' ? { ...row, status: 'paused' as const, reason: outage, fault: true } : row;
  return { search, problem: { name: manifest.name, version: workshop.version, manifest } };
}
