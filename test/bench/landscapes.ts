/**
 * Simulated models and problems, for measuring how a strategy spends its calls. They say nothing about prompts.
 *
 * A program is a level, and the ceiling of its approach. A child of the seed takes a new approach. Any other child is a
 * refinement, at the rates that public traces show for strong models: 28% beat the parent and 34% tie it. Of the rest,
 * 8 points are broken. The model reads nothing of a prompt but its current program, so no wording earns a bonus.
 */
import { setImmediate } from 'node:timers/promises';
import { Random } from '../../server/random.ts';
import { codeFor, searchInMemory, toyProblem, toyScorer } from '../strategies/in-memory.ts';
import { programsIn } from '../support/simulated-model.ts';

const RATES = { better: 0.28, tie: 0.34, broken: 0.08 };

export interface Landscape {
  /** The level and the ceiling of a new approach. */
  draft(random: Random): [number, number];
  /** The mean share of the way to the ceiling that a gain covers. */
  pace: number;
  /** The standard deviation of a score. */
  noise?: number;
}

const between = (random: Random, low: number, high: number): number => low + (high - low) * random.next();
const withRoom = (level: number, room: number): [number, number] => [level, level + room];

/** The constants of `draft-refine` were chosen on these. */
export const TUNING: Record<string, Landscape> = {
  depth: { pace: 0.15, draft: (r) => [between(r, 0.2, 0.4), between(r, 0.9, 1)] },
  breadth: { pace: 0.2, draft: (r) => withRoom(Math.max(0.02, 0.4 + 0.17 * r.normal()), between(r, 0, 0.06)) },
  'dead end': {
    pace: 0.2,
    draft: (r) => (r.chance(0.3) ? withRoom(between(r, 0.5, 0.6), 0.02) : [between(r, 0.25, 0.45), between(r, 0.6, 1)]),
  },
  mixed: { pace: 0.15, draft: (r) => withRoom(between(r, 0.1, 0.6), between(r, 0, 0.4)) },
  'slow depth': { pace: 0.1, draft: (r) => [0.25 + 0.05 * r.normal(), between(r, 0.8, 1)] },
  'heavy tail': { pace: 0.3, draft: (r) => withRoom(0.3 * Math.exp(0.35 * r.normal()), 0.03) },
  'flat dead end': {
    pace: 0.25,
    draft: (r) => (r.chance(0.4) ? withRoom(between(r, 0.45, 0.5), 0) : [between(r, 0.3, 0.42), between(r, 0.5, 1)]),
  },
};

/** Of other shapes, and used for no choice. */
export const REPORTED: Record<string, Landscape> = {
  depth: { pace: 0.2, draft: (r) => [between(r, 0.1, 0.35), 0.9 + 0.04 * r.normal()] },
  breadth: { pace: 0.15, draft: (r) => withRoom(0.15 + 0.75 * r.next() ** 2, between(r, 0, 0.08)) },
  'dead end': {
    pace: 0.2,
    draft: (r) =>
      r.chance(0.25) ? withRoom(0.55 + 0.02 * r.normal(), 0.01) : withRoom(between(r, 0.3, 0.5), between(r, 0.1, 0.5)),
  },
  noisy: { pace: 0.2, noise: 0.03, draft: (r) => withRoom(0.35 + 0.1 * r.normal(), between(r, 0.05, 0.45)) },
};

function replyTo(prompt: string, { draft, pace }: Landscape, random: Random): string {
  const { program } = programsIn(prompt).find(({ heading }) => heading === 'The current program')!;
  const [, from = '0', ceiling] = /level (\S+) of (\S+)/.exec(program.files[program.entry]!) ?? [];
  const [start, top] = ceiling === undefined ? draft(random) : [Number(from), Number(ceiling)];
  let level = start;
  const fate = random.next();
  if (ceiling !== undefined && fate < RATES.better) level += (top - level) * pace * between(random, 0, 2);
  else if (ceiling !== undefined && fate > RATES.better + RATES.tie) level *= between(random, 0.8, 1);
  // A repair gets another draw from where the broken program stood, so it is no better than any other call.
  const isBroken = fate > 1 - RATES.broken;
  if (isBroken) level = start;
  const rest = ` export const version = 'level ${level} of ${top} try ${random.below(1e9)}';`;
  return `A simulated change.\n\n\`\`\`ts\n${codeFor(isBroken ? 'broken' : level, rest)}\`\`\``;
}

/** Replies take from half to one and a half units of simulated time, and come in that order. */
function inTurn(random: Random): () => Promise<void> {
  const waiting: { at: number; resolve(): void }[] = [];
  let now = 0;
  async function serve(): Promise<void> {
    while (waiting.length > 0) {
      // The search needs a few turns of the event loop to score a reply and send its next call.
      for (let turn = 0; turn < 4; turn++) await setImmediate();
      const next = waiting.sort((a, b) => a.at - b.at).shift()!;
      now = next.at;
      next.resolve();
    }
  }
  return () =>
    new Promise((resolve) => {
      if (waiting.push({ at: now + between(random, 0.5, 1.5), resolve }) === 1) void serve();
    });
}

/** The true level of the program that a search reports as its best. The seed's is 0. */
export async function levelReached(landscape: Landscape, request): Promise<number> {
  const { noise = 0 } = landscape;
  const random = new Random('landscape', request.seed);
  const wait = inTurn(new Random('durations', request.seed));
  const { run, population } = await searchInMemory({
    problem: toyProblem(),
    // Too slow to tune, which would only raise the number that stands for the level.
    scorer: toyScorer((value, { seed, program }) => ({
      milliseconds: 9000,
      ...(!Number.isNaN(value) && { score: value + noise * new Random(seed, JSON.stringify(program)).normal() }),
    })),
    noise: noise > 0 ? {} : undefined,
    script: ({ text }) => wait().then(() => replyTo(text, landscape, random)),
    ...request,
  });
  const { files, entry } = await run.history.programOf(population.best);
  return Number(/value = (.*?);/.exec(files[entry])![1]);
}
