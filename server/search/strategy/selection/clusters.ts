import { z } from 'zod';
import { median } from '../../../../worker/statistics.ts';
import { fittestFirst, type Scored } from '../../history/candidate.ts';
import { part, type Selection } from '../types.ts';
import { draw } from './draw.ts';

/** A cluster keeps this many of its shortest programs. */
const CLUSTER_SIZE = 16;
/** Any lower, and the exponential is zero: the second draw would no longer favour anybody. */
const LEAST_EXPONENT = -700;

interface Cluster {
  fitness: number;
  members: Scored[];
}

/** Falls from `initial` towards zero over a period, and starts again. */
export function cooled(initial: number, period: number, programs: number): number {
  return initial * (1 - (programs % period) / period);
}

/** A softmax whose unit is the lead of the best over the median, so that the scale of scores does not matter. */
export function boltzmannWeights(fitnesses: number[], temperature: number): number[] {
  const best = Math.max(...fitnesses);
  const unit = best - median(fitnesses) || best - Math.min(...fitnesses) || 1;
  return fitnesses.map((fitness) => Math.exp(Math.max(LEAST_EXPONENT, (fitness - best) / unit / temperature)));
}

export function brevityWeights(lengths: number[]): number[] {
  const [shortest, longest] = [Math.min(...lengths), Math.max(1, ...lengths)];
  return lengths.map((length) => Math.exp(-(length - shortest) / longest));
}

/** Programs with the same scores on all cases share a cluster. Draws clusters by fitness, then programs by brevity. */
export const clusters = part({
  settings: {
    temperature: z.number().positive().default(0.1),
    /** Programs that join an island while its temperature falls to zero. */
    period: z.int().min(1).default(30_000),
    /** Past this many clusters, the least fit goes. */
    size: z.int().min(1).max(1000).default(100),
  },
  create({ temperature, period, size }): Selection {
    const bySignature = new Map<string | null, Cluster>();
    let programs = 0;
    return {
      add(member) {
        programs += 1;
        const { fitness, members } = bySignature.get(member.signature) ?? { fitness: member.fitness, members: [] };
        const shortest = [member, ...members].sort((a, b) => a.length - b.length).slice(0, CLUSTER_SIZE);
        bySignature.set(member.signature, { fitness, members: shortest });
        const [leaver] = [...bySignature].sort(([, a], [, b]) => b.fitness - a.fitness).slice(size);
        if (leaver) bySignature.delete(leaver[0]);
      },
      select(parents, random) {
        const all = [...bySignature.values()];
        const weights = boltzmannWeights(
          all.map(({ fitness }) => fitness),
          cooled(temperature, period, programs),
        );
        const drawn = draw(all, parents, (_, index) => weights[index] ?? 0, random).map(({ members }) => {
          const brevity = brevityWeights(members.map(({ length }) => length));
          return random.weighted(members, (_, index) => brevity[index] ?? 0);
        });
        return { parents: drawn.sort(fittestFirst), inspirations: [] };
      },
    };
  },
});
