/** What several parts need to keep track of outcomes and of notes. */
import { clip } from '../../../../worker/text.ts';
import type { Candidate } from '../../history/candidate.ts';
import type { Note } from '../../history/notes.ts';
import type { SearchContext, StepContext } from '../types.ts';

const NOTE_CHARACTERS = 1500;

export type NoteContent = Pick<Note, 'text'> & Partial<Pick<Note, 'data'>>;

/** The latest few items, oldest first. */
export class Recent<Item> {
  readonly items: Item[] = [];

  constructor(readonly size: number) {}

  add(item: Item): void {
    if (this.items.push(item) > this.size) this.items.shift();
  }
}

/** One of something for each island. */
export function perIsland<Value>({ islands }: SearchContext, make: () => Value): (index: number) => Value {
  const values = islands.map(make);
  return (index) => (values[index] ??= make());
}

export function brief(text: string): string {
  return clip(text, NOTE_CHARACTERS);
}

/** Whether a candidate is a model's, and its outcome says something about the idea behind it. */
export function isInformative({ model, status }: Candidate): boolean {
  return model !== null && !['unusable', 'duplicate', 'screened'].includes(status);
}

/** A repair has one thing to do, and must not be sent after new ideas. */
export function isRepair({ operator }: StepContext): boolean {
  return operator === 'repair';
}

/** The latest notes of a kind, oldest first, but for those about candidates that have been excluded. */
export function trusted({ notes, population }: SearchContext, kind: string, count: number): Note[] {
  return notes.latest(kind, count).filter(({ candidate }) => candidate === null || !population.get(candidate).excluded);
}

/**
 * Gives the note of this kind about a candidate, and has it made when it is first wanted. So nothing is paid for twice
 * or for nothing, and a restart leaves no gap.
 */
export function onDemand(
  kind: string,
  make: (candidate: Candidate, step: StepContext) => Promise<NoteContent>,
): (candidate: Candidate, step: StepContext) => Promise<Note> {
  const inFlight = new Map<Candidate, Promise<Note>>();
  return async (candidate, step) => {
    const known = step.search.notes.about(candidate, kind) ?? inFlight.get(candidate);
    if (known) return known;
    const making = make(candidate, step)
      .then((content) => step.note({ ...content, kind, candidate: candidate.number }))
      .finally(() => inFlight.delete(candidate));
    inFlight.set(candidate, making);
    return making;
  };
}

/** Has a note of one kind written after every so many of a model's outcomes. */
export class PeriodicNote {
  readonly #recent: Recent<Candidate>;
  #isWriting = false;

  constructor(
    private readonly kind: string,
    every: number,
  ) {
    this.#recent = new Recent(every);
  }

  observe(candidate: Candidate): void {
    if (candidate.model !== null) this.#recent.add(candidate);
  }

  /** Counts from nothing again. */
  restart(): void {
    this.#recent.items.length = 0;
  }

  /** Writes the note if enough outcomes have come since the last one. `make` is given those outcomes. */
  async whenDue(step: StepContext, make: (recent: Candidate[]) => Promise<NoteContent>): Promise<Note | undefined> {
    const recent = [...this.#recent.items];
    const [last] = step.search.notes.latest(this.kind, 1);
    const isNew = ({ sequence }: Candidate): boolean => (sequence ?? 0) > Number(last?.data?.sequence ?? 0);
    if (this.#isWriting || recent.filter(isNew).length < this.#recent.size) return undefined;
    this.#isWriting = true;
    try {
      const { text, data } = await make(recent);
      const { sequence = null, number = null } = recent.at(-1) ?? {};
      return step.note({ kind: this.kind, text, candidate: number, data: { ...data, sequence } });
    } finally {
      this.#isWriting = false;
    }
  }
}

/** A list as the text of a note, and back again through `itemsOf`. */
export function listText(items: string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join('\n');
}
