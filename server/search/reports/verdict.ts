/** Which arm of a comparison won, and how sure that is, in a sentence. */
import { isDeepStrictEqual } from 'node:util';
import { intervalOf, mean } from '../../../worker/statistics.ts';
import { ROUNDING } from '../../problems/measurements.ts';
import type { SearchRow } from '../../store/schema.ts';
import { armOf, failsHeldOut, finalOf, gainsOver, isOpen, rankOf, type Measure } from './comparison.ts';

/** Two seeds can agree by luck, and their interval then has no width. */
const LEAST_SEEDS = 3;

export interface Verdict {
  winner: string | null;
  text: string;
}

export function haveSameBudget(searches: SearchRow[]): boolean {
  return searches.every(({ budget }) => isDeepStrictEqual(budget, searches[0]?.budget));
}

function unfairness(searches: SearchRow[]): string | undefined {
  const cutShort = searches.filter(({ status }) => status !== 'completed').length;
  if (cutShort > 0) return `${cutShort} of the ${searches.length} searches did not run to the end of the budget`;
  return haveSameBudget(searches) ? undefined : 'the searches no longer have the same budget';
}

function leadText(gains: number[]): string {
  const [lead, low, high] = [mean(gains), ...intervalOf(gains)].map((gain) => Number(gain.toPrecision(3)));
  const ahead = gains.filter((gain) => gain > 0).length;
  return `${lead} (95% interval ${low} to ${high}; ahead on ${ahead} of ${gains.length} seeds)`;
}

/** The leader wins only if its lead over every other arm, paired by seed, has an interval above zero. */
function judge(searches: SearchRow[], measure: Measure): Verdict {
  const arms = [...new Set(searches.map(armOf))].map((name) => ({
    name,
    own: searches.filter((search) => armOf(search) === name),
  }));
  const groups = arms.map(({ own }) => own);
  const [leader, ...others] = arms.toSorted((a, b) => rankOf(a.own, groups, measure) - rankOf(b.own, groups, measure));
  const leads = others.map(({ name, own }) => ({ name, gains: gainsOver(own, leader?.own ?? [], measure) }));
  const [nearest] = leads;
  if (!leader || !nearest) return { winner: null, text: 'No verdict: there is only one strategy.' };

  const score = measure.split === 'test' ? 'the held-out score' : 'the train score';
  const rounding = ROUNDING * Math.abs(finalOf(leader.own, measure)?.mean ?? 0);
  if (Math.abs(mean(nearest.gains)) <= rounding)
    return { winner: null, text: `No winner: ${leader.name} and ${nearest.name} tie on ${score}.` };
  const leading = `No clear winner: ${leader.name} leads on ${score}, but`;
  if (leads.some(({ gains }) => gains.length < LEAST_SEEDS))
    return { winner: null, text: `${leading} it takes at least ${LEAST_SEEDS} seeds to tell a lead from chance.` };
  const close = leads.find(({ gains }) => intervalOf(gains)[0] <= rounding);
  if (close)
    return {
      winner: null,
      text: `${leading} its lead over ${close.name} of ${leadText(close.gains)} could be chance.`,
    };
  const beaten = others.length > 1 ? `every other, and the nearest, ${nearest.name},` : nearest.name;
  const text = `${leader.name} won on ${score}, with 95% confidence: it beat ${beaten} by ${leadText(nearest.gains)}.`;
  return { winner: leader.name, text };
}

/** Null while any search is running or paused. */
export function verdictOn(searches: SearchRow[], measure: Measure): Verdict | null {
  if (searches.some(isOpen)) return null;
  const reason = unfairness(searches);
  if (reason) return { winner: null, text: `No verdict: ${reason}.` };
  const { winner, text } = judge(searches, measure);
  const failures = measure.split === 'test' ? searches.filter(failsHeldOut).length : 0;
  const note = ` In ${failures} of the ${searches.length} searches the best program fails on the held-out split, and counts as the seed.`;
  return { winner, text: failures > 0 ? text + note : text };
}
