import { mean, sum } from '../../../worker/statistics.ts';
import type { Random } from '../../random.ts';
import { gainOf, type Candidate } from '../history/candidate.ts';

/** Evidence fades, since what works early in a search is not what works late. */
const DECAY = 0.99;
/** An arm starts as if it had made this many tries of average yield. */
const PRIOR_TRIES = 8;
/** No arm falls below this share of its weight, so that a poor start can be made good. */
const FLOOR = 0.1;

interface Evidence {
  tries: number;
  reward: number;
  cost: number;
}

export function rewardOf(candidate: Candidate): number {
  // A draft has no parent to beat.
  const isGain = candidate.baseline === null ? candidate.champion : gainOf(candidate) > 0;
  return isGain ? 1 + 2 * Number(candidate.champion) : 0;
}

/** Shares effort among arms by their weight times their recent yield per cost. */
export class Bandit {
  readonly #arms = new Map<string, Evidence>();

  observe(arm: string, earned: number, cost: number, tried = 1): void {
    const { tries = 0, reward = 0, cost: spent = 0 } = this.#arms.get(arm) ?? {};
    this.#arms.set(arm, { tries: tries * DECAY + tried, reward: reward * DECAY + earned, cost: spent * DECAY + cost });
  }

  pick<Arm extends { name: string; weight: number }>(arms: Arm[], random: Random): Arm {
    const evidence = arms.map(({ name }) => this.#arms.get(name));
    const tried = evidence.filter((arm) => arm !== undefined);
    const usualReward = (sum(tried.map((arm) => arm.reward)) + 1) / (sum(tried.map((arm) => arm.tries)) + PRIOR_TRIES);
    const usualCost = mean(tried.map((arm) => arm.cost / arm.tries)) || 1;
    const yields = evidence.map((arm) => {
      if (!arm) return usualReward / usualCost;
      const reward = (arm.reward + PRIOR_TRIES * usualReward) / (arm.tries + PRIOR_TRIES);
      // A free arm would otherwise have an infinite yield, however useless it is.
      return reward / Math.max(arm.cost / arm.tries, FLOOR * usualCost);
    });
    const highest = Math.max(...yields);
    return random.weighted(arms, ({ weight }, index) => weight * Math.max(FLOOR, (yields[index] ?? 0) / highest));
  }
}
