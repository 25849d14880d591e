/** What the scores of single cases say about candidates. */
import type { Result } from '../../../worker/job.ts';
import { beats, signed, type Scored } from '../history/candidate.ts';
import type { StepContext } from './types.ts';

/** By the name of the case. Higher is better. */
export type Fitnesses = Map<string, number>;

export function fitnessesOf(cases: Result['cases'] | undefined, { search }: StepContext): Fitnesses {
  const { direction } = search.problem.manifest;
  return new Map(Object.entries(cases ?? {}).map(([name, score]) => [name, signed(score, direction)]));
}

/** A few of the cases where the step's parent does worst. Every part of the step gets the same, after a restart too. */
export async function failuresOf(step: StepContext, count: number): Promise<Fitnesses> {
  const cases = [...fitnessesOf((await step.resultOf(step.parent))?.cases, step)];
  const random = step.search.random('failures', step.number);
  const worstFirst = random.sample(cases, cases.length).sort(([, a], [, b]) => a - b);
  const failed = worstFirst.filter(([, fitness]) => beats(worstFirst.at(-1)?.[1] ?? 0, fitness));
  // Twice as many as it takes, so that a few hopeless cases are not all that is ever tried.
  return new Map(random.sample((failed.length > 0 ? failed : worstFirst).slice(0, 2 * count), count));
}

/** The candidates that are the best in some case, without those whose every such case a fitter one leads too. */
export class Leaders {
  readonly #best: Fitnesses = new Map();
  #members: { member: Scored; led: string[] }[] = [];

  /** Each with the cases in which nobody is better. */
  get members(): readonly { member: Scored; led: string[] }[] {
    return this.#members;
  }

  add(member: Scored, fitnesses: Fitnesses): void {
    const taken = new Set([...fitnesses].flatMap(([name, own]) => (beats(own, this.#best.get(name)) ? name : [])));
    for (const name of taken) this.#best.set(name, fitnesses.get(name) as number);
    const led = [...fitnesses].flatMap(([name, own]) => (beats(this.#best.get(name) as number, own) ? [] : name));
    const others = this.#members.map((each) => ({ ...each, led: each.led.filter((name) => !taken.has(name)) }));
    const covered = new Set<string>();
    this.#members = [...others, { member, led }]
      .sort((a, b) => b.member.fitness - a.member.fitness)
      .filter(({ led }) => {
        const isNeeded = led.some((name) => !covered.has(name));
        for (const name of led) covered.add(name);
        return isNeeded;
      });
  }
}
