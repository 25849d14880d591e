import type { NoteRow } from '../../store/schema.ts';

export type Note = NoteRow;
export type NewNote = Pick<Note, 'kind' | 'text'> & Partial<Pick<Note, 'candidate' | 'data'>>;

/** The kind of note that marks a candidate on which the evaluator's own code failed. */
export const EVALUATOR_FAULT = 'evaluator-fault';

/** The in-memory index of what a search has written down. */
export class Notes {
  readonly all: Note[] = [];
  readonly #byKind = new Map<string, Note[]>();
  readonly #bySubject = new Map<string, Note>();

  constructor(rows: Note[] = []) {
    for (const row of rows) this.add(row);
  }

  add(note: Note): void {
    this.all.push(note);
    const ofKind = this.#byKind.get(note.kind) ?? [];
    ofKind.push(note);
    this.#byKind.set(note.kind, ofKind);
    if (note.candidate !== null) this.#bySubject.set(`${note.kind} ${note.candidate}`, note);
  }

  /** The last `count` notes of a kind, oldest first. */
  latest(kind: string, count: number): Note[] {
    return count > 0 ? (this.#byKind.get(kind)?.slice(-count) ?? []) : [];
  }

  /** The last note of a kind about one candidate. */
  about(candidate: { number: number }, kind: string): Note | undefined {
    return this.#bySubject.get(`${kind} ${candidate.number}`);
  }
}
