import { z } from 'zod';
import { sum } from '../../../../worker/statistics.ts';
import { gainOf } from '../../history/candidate.ts';
import type { Note } from '../../history/notes.ts';
import { part, type Memory, type StepContext } from '../types.ts';
import { brief, isRepair, PeriodicNote } from './tracking.ts';
import { askAhead } from './questions.ts';

interface Entry {
  /** Null stands for giving no advice, which all advice has to beat. */
  note: Note | null;
  tries: number;
  wins: number;
}

/** The share of its children that beat their parents, as if it had begun with one win and one loss. */
function yieldOf({ tries, wins }: Entry): number {
  return (wins + 1) / (tries + 2);
}

/** Guidance that evolves: the model writes it from the best so far, and it lives or dies by the children that it gets. */
export const advice = part({
  settings: {
    /** A model's outcomes between new pieces of advice. */
    every: z.int().min(1).max(200).default(12),
    /** Past this many, the one with the lowest yield goes. */
    size: z.int().min(1).max(50).default(6),
  },
  usesModel: true,
  create({ every, size }, { notes, population }): Memory {
    const periodic = new PeriodicNote('advice', every);
    const none: Entry = { note: null, tries: 0, wins: 0 };
    const given = new WeakMap<StepContext, Entry>();
    let pool: Entry[] = [];

    /** The pool follows from the notes alone, so it is the same after a restart. */
    function absorb(note: Note): void {
      if (note.kind === 'advice' && note.text && !population.get(note.candidate ?? 0).excluded) {
        pool = [...pool.sort((a, b) => yieldOf(b) - yieldOf(a)).slice(0, size - 1), { note, tries: 0, wins: 0 }];
      } else if (note.kind === 'advice-outcome') {
        const entry = [none, ...pool].find((each) => (each.note?.number ?? null) === note.data?.advice);
        if (!entry) return;
        entry.tries += Number(note.data?.tries);
        entry.wins += Number(note.data?.wins);
      }
    }
    notes.all.forEach(absorb);

    /** By upper confidence bound, but drawn and not picked, since steps in flight would all get the same. */
    function choose(step: StepContext): Entry {
      const entries = [none, ...pool];
      const doubt = Math.log(1 + sum(entries.map(({ tries }) => tries)));
      return step.random.weighted(entries, (entry) => (yieldOf(entry) + Math.sqrt(doubt / (2 + 2 * entry.tries))) ** 4);
    }

    return {
      observe: (candidate) => periodic.observe(candidate),
      recall(step) {
        if (isRepair(step)) return undefined;
        const entry = given.get(step) ?? choose(step);
        given.set(step, entry);
        return entry.note ? { parts: [step.render('advice', { text: entry.note.text })] } : undefined;
      },
      async remember(step) {
        const entry = given.get(step);
        const wins = step.candidates.filter((child) => gainOf(child) > 0).length;
        const data = { advice: entry?.note?.number ?? null, tries: step.candidates.length, wins };
        if (entry) absorb(step.note({ kind: 'advice-outcome', text: '', data }));
        const written = await periodic.whenDue(step, async (recent) => {
          const ranked = pool.toSorted((a, b) => yieldOf(b) - yieldOf(a));
          const earlier = ranked.map(({ note, ...record }) => ({ text: note?.text, ...record }));
          return { text: brief(await askAhead(step, 'advice', recent, { earlier })) };
        });
        if (written) absorb(written);
      },
    };
  },
});
