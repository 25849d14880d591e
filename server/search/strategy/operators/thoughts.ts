/** Operators for a tree in which each node adds one thought to those above it. */
import { gainOf, isScored, type Candidate } from '../../history/candidate.ts';
import { isInformative, perIsland } from '../memory/tracking.ts';
import { Tried } from '../memory/siblings.ts';
import { part, type Operator, type StepContext } from '../types.ts';
import { itemsOf } from '../../prompt/answers.ts';
import { oneLine } from '../../prompt/sections.ts';
import { implementIdeas } from './ideas.ts';

const PATH = { nodes: 8, characters: 400 };
const SIBLINGS_SHOWN = 9;

/** The thoughts that led to the step's parent, oldest first. A repair repeats that of its parent. */
export function thoughtsBehind({ search, parent }: StepContext): string[] {
  const ideas = search.population.ancestry(parent, PATH.nodes).flatMap(({ idea }) => idea ?? []);
  return [...new Set(ideas)].map((idea) => oneLine(idea, PATH.characters));
}

/** Branches a node: a child for each of several next thoughts. At the root they are whole strategies. */
export const expand = part({
  settings: {},
  usesModel: true,
  create(): Operator {
    const tried = new Tried(SIBLINGS_SHOWN);
    return {
      parents: 1,
      observe: (candidate) => tried.observe(candidate),
      propose(step) {
        const view = { path: thoughtsBehind(step), attempts: tried.on(step.parent) };
        return view.path.length > 0
          ? implementIdeas(step, 'ask-thoughts', view, 'edit')
          : implementIdeas(step, 'ask-plans', view, 'rewrite');
      },
    };
  },
});

/** Takes a thought whose program failed or got worse, has it corrected from the evidence, and tries it in its place. */
export const rethink = part({
  settings: {},
  usesModel: true,
  create(_, search): Operator {
    const stateOf = perIsland(search, (): { failed?: Candidate } => ({}));
    return {
      parents: 1,
      ready: ({ index }) => stateOf(index).failed !== undefined,
      observe(candidate) {
        const state = stateOf(candidate.island);
        // Each step gets one second thought at most, and a crash says more than a poor score.
        if (state.failed?.step !== candidate.step) state.failed = undefined;
        if (!isInformative(candidate) || ['rethink', 'repair'].includes(candidate.operator)) return;
        if (!isScored(candidate) || (gainOf(candidate) < 0 && !state.failed)) state.failed = candidate;
      },
      async propose(step) {
        const { failed } = stateOf(step.island.index);
        if (!failed) return step.write({ instruction: step.render('edit'), form: 'edit' });
        [step.parents, step.inspirations] = [search.population.parentsOf(failed).slice(0, 1), [failed]];
        const question = step.render('ask-rethink', { path: thoughtsBehind(step), thought: failed.idea });
        const answer = await step.ask('rethink', [await step.show(failed, 'The failed step'), { parts: [question] }]);
        const [idea] = itemsOf(answer, 1);
        const instruction = idea ? step.render('implement', { idea }) : step.render('edit');
        await step.write({ instruction, form: 'edit', idea, samples: 1 });
      },
    };
  },
});
