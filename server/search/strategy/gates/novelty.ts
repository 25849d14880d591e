import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { sum } from '../../../../worker/statistics.ts';
import { similarity, sketch } from '../../../programs/fingerprint.ts';
import { isScored, type Candidate } from '../../history/candidate.ts';
import { allFinished } from '../../halted.ts';
import { onDemand, perIsland, Recent } from '../memory/tracking.ts';
import { part, type Child, type Gate, type StepContext } from '../types.ts';
import { fieldOf } from '../../prompt/answers.ts';
import { changesText } from '../../prompt/changes.ts';
import { editableBlocks } from '../../prompt/sections.ts';

/** A byte for each number: a twentieth of the size in a note, and the cosine moves only in its fourth decimal. */
export function packed(vector: number[]): string {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return Buffer.from(Int8Array.from(vector, (value) => Math.round(127 * (value / largest))).buffer).toString('base64');
}

/** Of two packed vectors. Zero where their sizes differ, as after a change of embedding model. */
export function cosine(first: string, second: string): number {
  const [a = [], b = []] = [first, second].map((text) => [...new Int8Array(Buffer.from(text, 'base64'))]);
  const dot = (x: number[], y: number[]): number => sum(x.map((value, index) => value * (y[index] ?? 0)));
  return a.length === b.length ? dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0 : 0;
}

/** Stops a model's child that is nearly the same as a scored program of its island. */
export const novelty = part({
  settings: {
    /** The share of runs of tokens that makes two programs alike. */
    tokens: z.number().min(0).max(1).default(0.95),
    /** The cosine that does, where the operator has configured embeddings. */
    embeddings: z.number().min(0).max(1).default(0.99),
    /** Ask the model whether the little that differs matters. */
    judge: z.boolean().default(true),
    /** After this many stopped in a row, one passes, so that a search always goes on. */
    attempts: z.int().min(1).max(20).default(3),
    /** The island's latest programs that a child is compared with, beside its parents. */
    window: z.int().min(1).max(500).default(40),
  },
  usesModel: true,
  create({ tokens, embeddings, judge, attempts, window }, search): Gate {
    const { enforceBlocks } = search.problem.manifest;
    const stateOf = perIsland(search, () => ({ recent: new Recent<Candidate>(window), stopped: 0 }));
    const sketches = new LRUCache<Candidate, Uint32Array>({ max: 2 * window * search.islands.length });
    const embeddingOf = onDemand('embedding', async (candidate, step) => {
      const blocks = editableBlocks(await step.programOf(candidate), enforceBlocks);
      return {
        text: '',
        data: { vector: packed((await step.embed(blocks.map(({ text }) => text).join('\n'))) ?? []) },
      };
    });

    async function sketchOf(candidate: Candidate, step: StepContext): Promise<Uint32Array> {
      const made = sketches.get(candidate) ?? sketch(await step.programOf(candidate), enforceBlocks);
      sketches.set(candidate, made);
      return made;
    }

    async function likeness(a: Candidate, b: Candidate, step: StepContext): Promise<number> {
      if (!step.canEmbed) return similarity(await sketchOf(a, step), await sketchOf(b, step));
      const [first, second] = await allFinished([a, b].map((candidate) => embeddingOf(candidate, step)));
      return cosine(String(first?.data?.vector), String(second?.data?.vector));
    }

    async function reasonAgainst(
      { candidate, program }: Child,
      others: Candidate[],
      step: StepContext,
    ): Promise<string | undefined> {
      let nearest = { other: candidate, share: -1 };
      for (const other of new Set(others)) {
        const share = await likeness(candidate, other, step);
        if (share > nearest.share) nearest = { other, share };
      }
      if (nearest.share < (step.canEmbed ? embeddings : tokens)) return undefined;
      if (judge) {
        const question = step.render('ask-novelty', {
          changes: changesText(await step.programOf(nearest.other), program),
        });
        if (/^different/i.test(fieldOf(await step.ask('novelty', [{ parts: [question] }]), 'verdict') ?? ''))
          return undefined;
      }
      return `Nearly the same as candidate ${nearest.other.number} (similarity ${nearest.share.toFixed(3)}).`;
    }

    return {
      observe(candidate) {
        const state = stateOf(candidate.island);
        if (isScored(candidate)) state.recent.add(candidate);
        if (candidate.status === 'screened') state.stopped += 1;
        else if (candidate.evaluation !== null) state.stopped = 0;
      },
      async screen(children, step) {
        const { recent, stopped } = stateOf(step.island.index);
        const others = [...step.parents.filter(isScored), ...recent.items];
        const reasons: (string | undefined)[] = [];
        for (const child of children) {
          const isExempt = child.candidate.model === null || (stopped >= attempts && reasons.length === 0);
          const reason = isExempt ? undefined : await reasonAgainst(child, others, step);
          if (reason === undefined) others.push(child.candidate);
          reasons.push(reason);
        }
        return reasons;
      },
    };
  },
});
