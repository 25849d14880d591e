import { z } from 'zod';
import type { Manifest } from '../../../problems/manifest.ts';
import type { Random } from '../../../random.ts';
import { fittestFirst, type Scored } from '../../history/candidate.ts';
import { cellOf, featuresOf } from '../features.ts';
import { part, type Choice, type Selection } from '../types.ts';
import { draw } from './draw.ts';
import { Elite } from './elite.ts';

const shape = {
  /** How many of the fittest cells lead. */
  leaders: z.int().min(1).max(1000).default(10),
  /** The share of the parents that come from the leading cells, by rank. The rest come from any cell. */
  exploit: z.number().min(0).max(1).default(0.7),
  /** Inspirations from the island's fittest programs, whether or not they hold a cell. */
  top: z.int().min(0).max(8).default(1),
  /** Inspirations from random cells. */
  diverse: z.int().min(0).max(8).default(1),
};

/** Random cells to draw for each that is wanted, since some turn out to be taken. */
const TRIES = 4;

export class Cells implements Selection {
  /** The holder of each occupied cell. Programs that lack a feature share one further cell. */
  readonly holders: Scored[] = [];
  readonly #places = new Map<string | undefined, number>();
  readonly #leaders: Elite;
  readonly #fittest: Elite;

  constructor(
    private readonly settings: z.output<z.ZodObject<typeof shape>>,
    private readonly features: Manifest['features'],
  ) {
    this.#leaders = new Elite(settings.leaders);
    this.#fittest = new Elite(settings.leaders + settings.top);
  }

  add(member: Scored): void {
    this.#fittest.add(member);
    const cell = cellOf(member, this.features)?.join();
    const place = this.#places.get(cell) ?? this.holders.length;
    const holder = this.holders[place];
    if (holder && holder.fitness > member.fitness) return;
    if (holder) this.#leaders.remove(holder);
    this.#leaders.add(member);
    this.#places.set(cell, place);
    this.holders[place] = member;
  }

  select(count: number, random: Random): Choice {
    const { exploit, top, diverse } = this.settings;
    const taken = new Set<Scored>();
    const take = (offered: Scored[], most: number): Scored[] => {
      const fresh = [...new Set(offered)].filter((member) => !taken.has(member)).slice(0, most);
      for (const member of fresh) taken.add(member);
      return fresh;
    };
    const anywhere = (wanted: number): Scored[] =>
      Array.from({ length: TRIES * wanted }, () => random.pick(this.holders));
    const drawn = random.chance(exploit)
      ? draw(this.#leaders.members, count, (_, rank) => 1 / (rank + 1), random)
      : anywhere(count);
    const parents = take([...drawn, ...this.#fittest.members], count).sort(fittestFirst);
    const fittest = take(this.#fittest.members, top);
    return { parents, inspirations: [...take(anywhere(diverse), diverse), ...fittest] };
  }
}

/** MAP-Elites: the best program in each cell of the grid that the problem's features span. */
export const cells = part({
  settings: shape,
  create: (given, { problem }): Selection => new Cells(given, featuresOf(problem)),
});
