import { z } from 'zod';
import { Slots } from '../../../../worker/slots.ts';
import { isScored, type Scored } from '../../history/candidate.ts';
import { fenced, figure } from '../../prompt/sections.ts';
import { failuresOf, fitnessesOf, Leaders } from '../cases.ts';
import { part, type Operator, type StepContext } from '../types.ts';

/**
 * Rewrites a candidate in the light of a few of its failures. The parent is drawn by how many cases it leads, here and
 * not in a selection, as only stored evaluations hold the cases. Where there are none, the selection's parent stands.
 */
export const reflect = part({
  settings: { cases: z.int().min(1).max(100).default(3) },
  usesModel: true,
  create({ cases }): Operator {
    const [leaders, turn] = [new Leaders(), new Slots(1)];
    const unread: Scored[] = [];

    async function catchUp(step: StepContext): Promise<void> {
      for (let next = unread[0]; next; unread.shift(), next = unread[0])
        leaders.add(next, fitnessesOf((await step.resultOf(next))?.cases, step));
    }

    return {
      parents: 1,
      observe: (candidate) => void (isScored(candidate) && unread.push(candidate)),
      async propose(step) {
        await turn.hold({}, () => catchUp(step));
        const { members } = leaders;
        if (members.length > 0) step.parents = [step.random.weighted(members, ({ led }) => led.length).member];
        const result = await step.resultOf(step.parent);
        const failures = [...(await failuresOf(step, cases)).keys()].map((name) => {
          const feedback = result?.caseFeedback?.[name];
          return { name, score: figure(result?.cases[name] ?? NaN), feedback: feedback && fenced(feedback) };
        });
        await step.write({ instruction: step.render('reflect', { failures }), form: 'rewrite' });
      },
    };
  },
});
