import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Job, Json, Program, Result } from '../../worker/job.ts';
import { clip } from '../../worker/text.ts';
import { hashOf } from '../hash.ts';
import type { Message } from '../models/model.ts';
import { fingerprint } from '../programs/fingerprint.ts';
import { programHash, sourcesOf } from '../programs/program.ts';
import type { Journal } from '../store/journal.ts';
import type { CallRow, CandidateRow, SearchRow } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import type { CandidateStatus, Standing } from '../store/values.ts';
import { isScored, type Candidate, type Scored } from './candidate.ts';
import { Notes, type Note } from './notes.ts';
import { Population } from './population.ts';

const CACHED_CHARACTERS = 4_000_000;
const ERROR_CHARACTERS = 4000;

/** A candidate as it is first written down. */
export type Draft = Pick<CandidateRow, 'operator'> &
  Partial<
    Pick<CandidateRow, 'step' | 'island' | 'parents' | 'inspirations' | 'model' | 'call' | 'block' | 'idea' | 'cost'>
  > & {
    program?: Program;
    base?: Program;
  };

export type Outcome = Partial<CandidateRow> & { status: Exclude<CandidateStatus, 'pending'> };

function standingOf({ number, score, interval, measurements, testScore }: Scored): Standing {
  return { number, score, interval, measurements, testScore };
}

/** The history of one search: every change goes into the in-memory index and into the journal in the same turn. */
export class Recorder {
  readonly #programs = new LRUCache<string, Program>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (value) => JSON.stringify(value).length,
  });
  readonly #results = new LRUCache<string, Result>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (value) => JSON.stringify(value).length,
  });
  readonly #storedParts = new LRUCache<string, true>({ max: 5000 });
  readonly #warnings = new Set<string>();
  #isSealed = false;

  constructor(
    private readonly store: Store,
    readonly row: SearchRow,
    readonly population = new Population(),
    readonly notes = new Notes(),
    private nextCall = 0,
  ) {}

  static async load(store: Store, row: SearchRow): Promise<Recorder> {
    const pages: CandidateRow[][] = [];
    for await (const page of store.history.allCandidates(row.id)) pages.push(page);
    const [notes, nextCall] = await Promise.all([store.history.notes(row.id), store.history.nextCallNumber(row.id)]);
    return new Recorder(store, row, new Population(pages.flat()), new Notes(notes), nextCall);
  }

  save(): void {
    this.#put('searches', this.row);
  }

  commit(): Promise<void> {
    return this.store.journal.commit();
  }

  /** Writes nothing more, so that work which outlives its search cannot bring deleted rows back. */
  seal(): void {
    this.#isSealed = true;
  }

  event(type: string, data: Record<string, Json> | null, candidate: number | null = null): number {
    const sequence = ++this.row.sequence;
    this.#put('events', { search: this.row.id, sequence, type, candidate, data, createdAt: new Date() });
    this.save();
    return sequence;
  }

  /** Says a thing once. */
  warn(message: string): void {
    const kind = message.replace(/\d+/g, '#');
    if (!this.#warnings.has(kind)) this.event('warning', { message });
    this.#warnings.add(kind);
  }

  admit({ program, base, ...draft }: Draft): Candidate {
    const parents = draft.parents ?? [];
    const candidate = this.population.add({
      search: this.row.id,
      number: this.population.candidates.length,
      problem: this.row.problem,
      operator: draft.operator,
      step: draft.step ?? 0,
      island: draft.island ?? 0,
      parents,
      inspirations: draft.inspirations ?? [],
      model: draft.model ?? null,
      call: draft.call ?? null,
      base: base ? this.#keep(base) : null,
      block: draft.block ?? null,
      idea: draft.idea ?? null,
      program: program ? this.#keep(program) : null,
      fingerprint: program ? fingerprint(program) : null,
      length: program ? sourcesOf(program).reduce((length, [, text]) => length + text.length, 0) : 0,
      status: 'pending',
      error: null,
      sequence: null,
      evaluation: null,
      score: null,
      interval: null,
      measurements: 0,
      testScore: null,
      fitness: null,
      merit: null,
      metrics: {},
      signature: null,
      stageScores: [],
      champion: false,
      excluded: parents.some((parent) => this.population.get(parent).excluded),
      cost: draft.cost ?? { tokens: 0, usd: 0, seconds: 0 },
      spent: this.#spent(),
      createdAt: new Date(),
    });
    this.#count('pending', 1);
    this.update(candidate);
    return candidate;
  }

  update(candidate: Candidate): void {
    this.#put('candidates', candidate);
    this.save();
  }

  /** Gives a pending candidate its one outcome. */
  settle(candidate: Candidate, outcome: Outcome): void {
    Object.assign(candidate, outcome);
    candidate.error &&= clip(candidate.error, ERROR_CHARACTERS);
    candidate.spent = this.#spent();
    candidate.sequence = this.event('candidate', null, candidate.number);
    if (candidate.excluded) Object.assign(candidate, { merit: null, champion: false });
    this.#count('pending', -1);
    this.#count(candidate.status, 1);
    this.population.settle(candidate);
    this.update(candidate);
    if (candidate.number === 0 && isScored(candidate)) this.row.first = standingOf(candidate);
    if (candidate.champion) this.announceBest();
  }

  announceBest(): void {
    const { best } = this.population;
    this.row.best = best ? standingOf(best) : null;
    if (best) this.event('champion', null, best.number);
  }

  /** Returns its id. `candidate` is null for a tuner's trial. */
  evaluation({ program, split, stage, seed }: Job, result: Result, candidate: number | null): string {
    const id = randomUUID();
    const { id: search, problem } = this.row;
    const row = {
      id,
      problem,
      program: this.#keep(program),
      search,
      candidate,
      split,
      stage,
      seed,
      result,
      createdAt: new Date(),
    };
    this.#put('evaluations', row);
    if (candidate !== null) this.#results.set(id, result);
    this.save();
    return id;
  }

  openCall(call: Omit<CallRow, 'search' | 'number' | 'prompt' | 'createdAt'>, messages: Message[]): CallRow {
    const prompt = messages.map(({ role, parts }) => ({ role, parts: parts.map((text) => this.#keepPart(text)) }));
    const row = { ...call, search: this.row.id, number: this.nextCall++, prompt, createdAt: new Date() };
    this.updateCall(row);
    return row;
  }

  updateCall(call: CallRow): void {
    this.#put('calls', call);
    this.save();
  }

  note(note: Pick<Note, 'kind' | 'text'> & Partial<Pick<Note, 'candidate' | 'data'>>): Note {
    const row = {
      candidate: null,
      data: null,
      ...note,
      search: this.row.id,
      number: this.notes.all.length,
      createdAt: new Date(),
    };
    this.notes.add(row);
    this.#put('notes', row);
    return row;
  }

  async program(hash: string): Promise<Program> {
    return this.#programs.get(hash) ?? this.#read(this.#programs, hash, () => this.store.history.program(hash));
  }

  async result(evaluation: string): Promise<Result> {
    return (
      this.#results.get(evaluation) ??
      this.#read(this.#results, evaluation, async () => (await this.store.history.evaluation(evaluation)).result)
    );
  }

  async #read<Value extends object>(
    cache: LRUCache<string, Value>,
    key: string,
    read: () => Promise<Value>,
  ): Promise<Value> {
    // It may have left the cache before it reached the database.
    await this.commit();
    const value = await this.store.journal.patiently(read);
    cache.set(key, value);
    return value;
  }

  readonly #put: Journal['put'] = (table, row) => {
    if (!this.#isSealed) this.store.journal.put(table, row);
  };

  #keep(program: Program): string {
    const hash = programHash(program);
    if (!this.#programs.has(hash)) {
      this.#programs.set(hash, program);
      this.#put('programs', { hash, ...program });
    }
    return hash;
  }

  #keepPart(text: string): string {
    const hash = hashOf(text);
    if (!this.#storedParts.get(hash)) {
      this.#storedParts.set(hash, true);
      this.#put('parts', { search: this.row.id, hash, text });
    }
    return hash;
  }

  #count(status: CandidateStatus, change: number): void {
    this.row.counts[status] = (this.row.counts[status] ?? 0) + change;
  }

  #spent(): CandidateRow['spent'] {
    const { candidates, evaluations, tokens, usd, seconds } = this.row.usage;
    return { candidates, evaluations, tokens, usd, seconds };
  }
}
