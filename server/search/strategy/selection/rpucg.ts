import { z } from 'zod';
import { fittestFirst, isGiven, type Scored } from '../../history/candidate.ts';
import { part, type Choice, type Selection } from '../types.ts';

const shape = {
  /** Programs in a prompt. All count as parents. */
  context: z.int().min(1).max(16).default(5),
  /** The share of a child's value that flows back to its parents. */
  discount: z.number().min(0).max(1).default(0.8),
  exploration: z.number().min(0).default(1),
  /** Past this many members, the least fit leaves. */
  size: z.int().min(1).max(1000).default(64),
};

/** For any value, the share of `values` that lie strictly below it. */
function ranking(values: number[]): (value: number) => number {
  const below = new Map<number, number>();
  values.toSorted((a, b) => a - b).forEach((value, index) => below.has(value) || below.set(value, index));
  return (value) => (below.get(value) ?? 0) / values.length;
}

function areKin(a: Scored, b: Scored): boolean {
  return a.parents.includes(b.number) || b.parents.includes(a.number);
}

export class Rpucg implements Selection {
  /** Oldest first, each with the number of this chain's steps that it was a parent in. */
  readonly #uses = new Map<Scored, number>();
  #steps = 0;

  constructor(
    private readonly settings: z.output<z.ZodObject<typeof shape>>,
    /** The selections of all chains, this one among them. */
    private readonly chains: () => Selection[],
  ) {}

  add(member: Scored): void {
    for (const [other, uses] of this.#uses) if (member.parents.includes(other.number)) this.#uses.set(other, uses + 1);
    this.#uses.set(member, 0);
    this.#steps += Number(!isGiven(member));
    const [leaver] = [...this.#uses.keys()].sort(fittestFirst).slice(this.settings.size);
    if (leaver) this.#uses.delete(leaver);
  }

  select(parents: number): Choice {
    const taken: Scored[] = [];
    const ranked = [...this.priorities()].sort(([, a], [, b]) => b - a).map(([member]) => member);
    for (const member of ranked) {
      if (taken.length < this.settings.context && !taken.some((other) => areKin(member, other))) taken.push(member);
    }
    // An operator that needs several parents gets them, kin or not.
    const kin = ranked.filter((member) => !taken.includes(member)).slice(0, Math.max(0, parents - taken.length));
    return { parents: [...taken, ...kin].sort(fittestFirst), inspirations: [] };
  }

  /** Q + c·P·√(1 + T) / (1 + n), where Q and P rank a member's value and its fitness among those of all chains. */
  priorities(): Map<Scored, number> {
    const chains = this.chains().filter((chain) => chain instanceof Rpucg);
    const prior = ranking(chains.flatMap((chain) => [...chain.#uses.keys()].map(({ fitness }) => fitness)));
    const quality = ranking(chains.flatMap((chain) => [...chain.#values(prior).values()]));
    const bonus = this.settings.exploration * Math.sqrt(1 + this.#steps);
    const values = this.#values(prior);
    return new Map(
      [...this.#uses].map(([member, uses]) => [
        member,
        quality(values.get(member) ?? 0) + (bonus * prior(member.fitness)) / (1 + uses),
      ]),
    );
  }

  /** Ranks flow back in place of scores, since discounting a negative score would raise it. */
  #values(prior: (fitness: number) => number): Map<Scored, number> {
    const values = new Map<Scored, number>();
    const inherited = new Map<number, number>();
    for (const member of [...this.#uses.keys()].reverse()) {
      const value = Math.max(prior(member.fitness), this.settings.discount * (inherited.get(member.number) ?? 0));
      values.set(member, value);
      for (const parent of member.parents) inherited.set(parent, Math.max(value, inherited.get(parent) ?? 0));
    }
    return values;
  }
}

/** Several parents at once: members that are good, have led to good ones or are little used, and no two of them kin. */
export const rpucg = part({
  settings: shape,
  create: (given, { islands }): Selection => new Rpucg(given, () => islands.map(({ selection }) => selection)),
});
