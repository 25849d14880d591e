import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import { ARTIFACT_FILE, type Job, type Json, type Program, type Result } from '../../../worker/job.ts';
import { clip } from '../../../worker/text.ts';
import { hashOf } from '../../hash.ts';
import type { Message } from '../../models/model.ts';
import { fingerprint } from '../../programs/fingerprint.ts';
import { programHash, sourcesOf } from '../../programs/program.ts';
import type { Writer } from '../../store/journal.ts';
import type { CallRow, CandidateRow, SearchRow } from '../../store/schema.ts';
import type { Store } from '../../store/store.ts';
import type { CandidateStatus, Standing } from '../../store/values.ts';
import { blankCandidate, isGiven, isScored, type Candidate, type Scored } from './candidate.ts';
import { Notes, type NewNote, type Note } from './notes.ts';
import { Population } from './population.ts';
import { charge, spentOf } from './usage.ts';

const CACHED_CHARACTERS = 8_000_000;
const ERROR_CHARACTERS = 4000;

/** A candidate as it is first written down. */
export type Proposal = Pick<CandidateRow, 'operator'> &
  Partial<
    Pick<CandidateRow, 'step' | 'island' | 'parents' | 'inspirations' | 'model' | 'call' | 'block' | 'idea' | 'cost'>
  > & { program?: Program; base?: Program };

export type Outcome = Partial<CandidateRow> & { status: Exclude<CandidateStatus, 'pending'> };

function standingOf({ number, score, interval, measurements, testScore }: Scored): Standing {
  return { number, score, interval, measurements, testScore };
}

/** The one writer of a search. Every change goes into the in-memory index and into the journal in the same turn. */
export class History extends EventEmitter<{ outcome: [Candidate]; rewritten: [] }> {
  readonly #row: SearchRow;
  readonly #writer: Writer;
  /** Programs by hash, and results by the id of their evaluation. */
  readonly #cache = new LRUCache<string, object>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (value) => JSON.stringify(value).length,
  });
  /** Parts and artifacts, each by its table and hash. */
  readonly #stored = new LRUCache<string, true>({ max: 5000 });
  readonly #warnings = new Set<string>();
  #isClosed = false;

  constructor(
    private readonly store: Store,
    row: SearchRow,
    readonly population = new Population(),
    readonly notes = new Notes(),
    private nextCall = 0,
  ) {
    super();
    this.#row = row;
    this.#writer = store.journal.writer();
  }

  get row(): Readonly<SearchRow> {
    return this.#row;
  }

  /** Aborts if the database refuses a row. Memory is then ahead of it for good, and the search must be loaded again. */
  get failed(): AbortSignal {
    return this.#writer.failed;
  }

  /** Why nothing can be stored just now. */
  get outage(): string | null {
    return this.store.journal.outage;
  }

  commit(): Promise<void> {
    return this.#writer.commit();
  }

  /** Takes no more rows, so that work which outlives its search cannot bring deleted ones back. */
  close(): void {
    this.#isClosed = true;
  }

  /** Drops the rows that are not stored yet, too. */
  discard(cause: unknown): void {
    this.#writer.fail(cause);
  }

  set(changes: Partial<Pick<SearchRow, 'budget' | 'busy' | 'guidance' | 'best' | 'counts'>> = {}): void {
    this.#put('searches', Object.assign(this.#row, changes));
  }

  setStatus(status: SearchRow['status'], reason: string | null, fault = false): void {
    Object.assign(this.#row, { status, reason, fault });
    delete this.#row.usage.failing;
    this.event('status', { status, reason });
  }

  /** Stored with the next change, since time passes too often for a write of its own. */
  addTime(milliseconds: number): void {
    this.#row.usage.seconds = Math.round(this.#row.usage.seconds * 1000 + milliseconds) / 1000;
  }

  event(type: string, data: Record<string, Json> | null, candidate: number | null = null): number {
    const sequence = ++this.#row.sequence;
    this.#put('events', { search: this.row.id, sequence, type, candidate, data, createdAt: new Date() });
    this.set();
    return sequence;
  }

  /** Says a thing once. */
  warn(message: string): void {
    const kind = message.replace(/\d+/g, '#');
    if (!this.#warnings.has(kind)) this.event('warning', { message });
    this.#warnings.add(kind);
  }

  /** Adds a pending candidate. */
  admit({ program, base, ...proposal }: Proposal): Candidate {
    if (!isGiven(proposal)) this.#row.usage.candidates += 1;
    // Spread into a new object, each row would get hidden classes of its own, which outweigh it.
    const row = Object.assign(blankCandidate(this.row, this.population.candidates.length), proposal);
    row.excluded = this.population.parentsOf(row).some(({ excluded }) => excluded);
    if (base) row.base = this.#keep(base);
    if (program) {
      row.program = this.#keep(program);
      row.fingerprint = fingerprint(program);
      row.length = sourcesOf(program).reduce((length, [, text]) => length + text.length, 0);
    }
    const candidate = this.population.add(row);
    this.#count('pending', 1);
    this.update(candidate);
    return candidate;
  }

  update(candidate: Candidate, changes: Partial<CandidateRow> = {}): void {
    this.#put('candidates', Object.assign(candidate, changes));
    this.set();
  }

  /** Gives a pending candidate its one outcome. */
  settle(candidate: Candidate, { error, ...outcome }: Outcome): void {
    this.update(candidate, {
      ...outcome,
      ...(candidate.excluded && { merit: null, champion: false }),
      error: error ? clip(error, ERROR_CHARACTERS) : null,
      spent: spentOf(this.row.usage),
      sequence: this.event('candidate', null, candidate.number),
    });
    this.#count('pending', -1);
    this.#count(candidate.status, 1);
    this.population.settle(candidate);
    if (candidate.number === 0 && isScored(candidate)) this.#row.first = standingOf(candidate);
    if (candidate.champion) this.#announceBest();
    this.emit('outcome', candidate);
  }

  /** Changes settled candidates in a way that selection has to hear of, such as by excluding them. */
  revise(candidates: Candidate[], changes: Partial<CandidateRow>): void {
    for (const candidate of candidates) this.update(candidate, changes);
    this.population.rank();
    if (this.population.best?.number !== this.row.best?.number) this.#announceBest();
    this.emit('rewritten');
  }

  setTestScore(candidate: Scored, testScore: number | null): void {
    this.update(candidate, { testScore });
    const { best } = this.row;
    if (candidate.number === 0) this.#row.first = standingOf(candidate);
    if (candidate.number === best?.number) this.set({ best: { ...best, testScore, isUntested: false } });
    this.event('tested', null, candidate.number);
  }

  /** Returns its id. `candidate` is null for a tuner's trial. */
  addEvaluation(
    { program, split, stage, seed }: Job,
    result: Result,
    candidate: number | null,
    isCounted: boolean,
  ): string {
    const id = randomUUID();
    const { id: search, problem } = this.row;
    const row = { id, problem, program: this.#keep(program), search, candidate, split, stage, seed };
    const artifact = result.artifact === null ? null : this.#keepText('artifacts', JSON.stringify(result.artifact));
    this.#put('evaluations', { ...row, result: { ...result, artifact: null }, artifact, createdAt: new Date() });
    if (candidate !== null) this.#cache.set(id, result);
    this.#row.usage.evaluations += Number(isCounted);
    this.set();
    return id;
  }

  openCall(call: Omit<CallRow, 'search' | 'number' | 'prompt' | 'createdAt'>, messages: Message[]): CallRow {
    const prompt = messages.map(({ role, parts }) => ({
      role,
      parts: parts.map((text) => this.#keepText('parts', text)),
    }));
    const row = { ...call, search: this.row.id, number: this.nextCall++, prompt, createdAt: new Date() };
    this.#row.usage.calls += 1;
    this.updateCall(row);
    return row;
  }

  /** Books what the call used: the outcome's figures, or else the estimate that it was opened with. */
  closeCall(call: CallRow, outcome: Partial<CallRow>): void {
    this.updateCall(call, { ...outcome, draft: null });
    charge(this.#row.usage, call);
  }

  /** Counts the calls in a row that a provider has failed. An answer, with no error, ends the count. */
  countFailure(error: string | undefined): void {
    const { usage } = this.#row;
    if (error === undefined) delete usage.failing;
    else usage.failing = { calls: (usage.failing?.calls ?? 0) + 1, error };
    this.set();
  }

  updateCall(call: CallRow, changes: Partial<CallRow> = {}): void {
    this.#put('calls', Object.assign(call, changes));
    this.set();
  }

  note(note: NewNote): Note {
    const number = (this.notes.all.at(-1)?.number ?? -1) + 1;
    const row = { candidate: null, data: null, ...note, search: this.row.id, number, createdAt: new Date() };
    this.notes.add(row);
    this.#put('notes', row);
    return row;
  }

  /** Its own, or else the one that its reply tried to change. */
  programOf({ program, base }: Candidate): Promise<Program> {
    const hash = program ?? base ?? '';
    return this.#cached(hash, () => this.store.history.program(hash));
  }

  /** Of its evaluation on the shared train seed. */
  async resultOf({ evaluation: id }: Candidate): Promise<Result | undefined> {
    return id ? this.#cached(id, async () => (await this.store.history.evaluation(id)).result) : undefined;
  }

  callOf({ call }: Candidate): Promise<CallRow | undefined> {
    return this.#read(() => this.store.history.call(this.row.id, call ?? -1));
  }

  /** The candidates that a person has excluded, and not included again. */
  async exclusions(): Promise<Candidate[]> {
    const events = await this.#read(() => this.store.history.happenings(this.row.id, { limit: this.row.sequence }));
    const numbers = new Set<number>();
    for (const { type, data } of events) {
      if (type === 'exclude') numbers.add(Number(data?.candidate));
      if (type === 'include') numbers.delete(Number(data?.candidate));
    }
    return [...numbers].map((number) => this.population.get(number));
  }

  /** The latest notes of a kind from other searches. None in a comparison, whose searches must be independent. */
  async notesElsewhere(kind: string, limit: number): Promise<{ note: Note; problem: string }[]> {
    const { id, comparison } = this.row;
    return comparison === null ? this.#read(() => this.store.history.notesElsewhere(id, kind, limit)) : [];
  }

  async #cached<Value extends object>(key: string, query: () => Promise<Value>): Promise<Value> {
    const known = this.#cache.get(key) as Value | undefined;
    if (known) return known;
    const value = await this.#read(query);
    this.#cache.set(key, value);
    return value;
  }

  async #read<Value>(query: () => Promise<Value>): Promise<Value> {
    // The row may still be on its way to the database.
    await this.commit();
    return this.store.journal.retrying(query);
  }

  readonly #put: Writer['put'] = (table, row) => {
    if (!this.#isClosed) this.#writer.put(table, row);
  };

  #announceBest(): void {
    const { best } = this.population;
    this.set({
      best: best ? { ...standingOf(best), since: best.spent.candidates, isUntested: best.testScore === null } : null,
    });
    if (best) this.event('champion', null, best.number);
  }

  #keep(program: Program): string {
    const hash = programHash(program);
    if (!this.#cache.has(hash)) {
      this.#cache.set(hash, program);
      const { [ARTIFACT_FILE]: text, ...files } = program.files;
      const artifact = text === undefined ? null : this.#keepText('artifacts', text);
      this.#put('programs', { hash, entry: program.entry, files, artifact });
    }
    return hash;
  }

  #keepText(table: 'parts' | 'artifacts', text: string): string {
    const hash = hashOf(text);
    if (!this.#stored.get(table + hash)) {
      this.#stored.set(table + hash, true);
      this.#put(table, { search: this.row.id, hash, text });
    }
    return hash;
  }

  #count(status: CandidateStatus, change: number): void {
    this.#row.counts[status] = (this.#row.counts[status] ?? 0) + change;
  }
}
