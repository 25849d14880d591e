import { z } from 'zod';
import { gainOf, isScored, type Candidate } from '../../history/candidate.ts';
import { allFinished } from '../../halted.ts';
import type { Note } from '../../history/notes.ts';
import { part, type Memory, type StepContext } from '../types.ts';
import { itemsOf } from '../../prompt/answers.ts';
import { changesText } from '../../prompt/changes.ts';
import { retriever } from '../../prompt/retrieval.ts';
import { attemptView } from '../../prompt/sections.ts';
import type { View } from '../../prompt/templates.ts';
import { brief, isRepair, isInformative, trusted } from './tracking.ts';

const PER_CHILD = 2;
/** The latest lessons of other searches that are looked through. */
const LIBRARY = 1000;

/** A lesson with its measured verdict, which the model's words may not match. */
function lessonView({ text, data }: Note): View {
  return { text, helped: data?.helped };
}

/** A change that made no difference teaches nothing. */
function teaches(child: Candidate): boolean {
  return isInformative(child) && (!isScored(child) || gainOf(child) !== 0);
}

async function learn(child: Candidate, step: StepContext): Promise<void> {
  const [parent = child] = step.search.population.parentsOf(child);
  const changes = changesText(await step.programOf(parent), await step.programOf(child));
  const question = step.render('ask-lessons', { ...attemptView(child), changes, count: PER_CHILD });
  for (const text of itemsOf(await step.ask('lessons', [{ parts: [question] }]), PER_CHILD))
    step.note({ kind: 'lesson', candidate: child.number, text, data: { helped: gainOf(child) > 0 } });
}

/** Finds the lessons of other searches that bear on a query. Those on the same problem always do. */
async function openLibrary(step: StepContext, anyProblem: boolean): Promise<(query: string, most: number) => Note[]> {
  const { name } = step.search.problem.manifest;
  const found = await step.notesElsewhere('lesson', LIBRARY);
  const own = found.flatMap(({ note, problem }) => (problem === name ? note : []));
  const find = retriever(anyProblem ? found.map(({ note }) => note) : own);
  return (query, most) => {
    const matches = find(query, 2 * most);
    const ranked = [...matches.filter((note) => own.includes(note)), ...own.slice(0, Math.ceil(most / 2)), ...matches];
    return [...new Map([...ranked, ...own].map((note) => [note.text, note])).values()].slice(0, most);
  };
}

/** What each change taught. Older lessons are merged into a digest, and other searches draw on them all. */
export const lessons = part({
  settings: {
    /** Lessons that gather before they are merged. */
    mergeEvery: z.int().min(2).max(100).default(16),
    /** Lessons from other searches in each prompt. */
    borrowed: z.int().min(0).max(20).default(4),
    /** Borrow from searches on other problems too. */
    anyProblem: z.boolean().default(true),
  },
  usesModel: true,
  create({ mergeEvery, borrowed, anyProblem }, search): Memory {
    let library: ReturnType<typeof openLibrary> | undefined;
    let isMerging = false;

    function known(): { digest: Note | undefined; fresh: Note[] } {
      const [digest] = trusted(search, 'digest', 1);
      const isFresh = ({ number }: Note): boolean => number > Number(digest?.data?.through ?? -1);
      return { digest, fresh: trusted(search, 'lesson', 2 * mergeEvery).filter(isFresh) };
    }

    async function merge(step: StepContext): Promise<void> {
      const { digest, fresh } = known();
      const last = fresh.at(-1);
      if (isMerging || !last || fresh.length < mergeEvery) return;
      isMerging = true;
      const question = step.render('ask-digest', { digest: digest?.text, lessons: fresh.map(lessonView) });
      const answer = await step.ask('digest', [{ parts: [question] }]).finally(() => (isMerging = false));
      const text = brief(answer) || (digest?.text ?? '');
      step.note({ kind: 'digest', candidate: last.candidate, text, data: { through: last.number } });
    }

    return {
      async recall(step) {
        if (isRepair(step)) return undefined;
        const query = `${step.parent.idea ?? ''} ${search.problem.manifest.description}`;
        const elsewhere = borrowed > 0 ? (await (library ??= openLibrary(step, anyProblem)))(query, borrowed) : [];
        const { digest, fresh } = known();
        if (!digest?.text && fresh.length + elsewhere.length === 0) return undefined;
        const view = { digest: digest?.text, lessons: fresh.map(lessonView), elsewhere: elsewhere.map(lessonView) };
        return { parts: [step.render('lessons', view)] };
      },
      async remember(step) {
        await allFinished(step.candidates.filter(teaches).map((child) => learn(child, step)));
        await merge(step);
      },
    };
  },
});
