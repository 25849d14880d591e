import { z } from 'zod';
import { isScored } from '../../history/candidate.ts';
import { allFinished } from '../../halted.ts';
import { part, type Child, type Gate, type StepContext } from '../types.ts';
import { fieldOf, numberOf } from '../../prompt/answers.ts';
import { programParts } from '../../prompt/sections.ts';

interface Prediction {
  winner: Child;
  loser: Child;
  confidence: number;
}

/** Models favour one of the two places, so the places are drawn by lot. Undefined where the reply names no winner. */
async function compare(pair: Child[], step: StepContext): Promise<Prediction | undefined> {
  const [a, b] = step.random.sample(pair, 2);
  if (!a || !b) return undefined;
  const answer = await step.ask('prediction', [
    { parts: ['## Program A', ...programParts(a.program)] },
    { parts: ['## Program B', ...programParts(b.program)] },
    { parts: [step.render('ask-prediction')] },
  ]);
  const named = /^(?:program )?([ab])\b/i.exec(fieldOf(answer, 'winner') ?? '')?.[1]?.toUpperCase();
  const stated = numberOf(answer, 'confidence') ?? 0;
  const [winner, loser] = named === 'A' ? [a, b] : [b, a];
  return named ? { winner, loser, confidence: stated > 1 ? stated / 100 : stated } : undefined;
}

/**
 * For evaluators that cost more than calls: the model compares a step's children in pairs, round by round, and those that
 * it is sure will lose are not scored. An only child is compared with its parent.
 */
export const predict = part({
  settings: {
    /** Below this, both of a pair go on. */
    confidence: z.number().min(0).max(1).default(0.7),
    /** The share of the losers that is scored all the same, since predictions are often wrong. */
    audit: z.number().min(0.01).max(1).default(0.1),
  },
  usesModel: true,
  create({ confidence, audit }): Gate {
    async function knockOut(entrants: Child[], step: StepContext): Promise<Map<Child, Prediction>> {
      const lost = new Map<Child, Prediction>();
      for (let round = 0; 2 ** round < entrants.length; round++) {
        const left = entrants.filter((child) => !lost.has(child));
        const drawn = step.random.sample(left, left.length);
        const pairs = drawn.flatMap((_, index) => (index % 2 === 1 ? [drawn.slice(index - 1, index + 1)] : []));
        for (const prediction of await allFinished(pairs.map((pair) => compare(pair, step)))) {
          if (prediction && prediction.confidence >= confidence) lost.set(prediction.loser, prediction);
        }
      }
      return lost;
    }

    return {
      async screen(children, step) {
        const entrants = children.filter(({ candidate }) => candidate.model !== null);
        const { parent } = step;
        if (entrants.length === 1 && isScored(parent))
          entrants.push({ candidate: parent, program: await step.programOf(parent) });
        const lost = await knockOut(entrants, step);
        return children.map((child) => {
          const prediction = lost.get(child);
          if (!prediction || step.random.chance(audit)) return undefined;
          const { winner, confidence } = prediction;
          return `Predicted to lose to candidate ${winner.candidate.number} (confidence ${confidence}).`;
        });
      },
    };
  },
});
