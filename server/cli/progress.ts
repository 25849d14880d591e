import { setTimeout as delay } from 'node:timers/promises';
import { SingleBar } from 'cli-progress';
import { mean } from '../../worker/statistics.ts';
import { ApiError } from '../api/client.ts';
import type { Comparison, Search, SearchDetail } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { shareUsed } from '../search/request.ts';
import { dollars, plural, say, scoreText } from './output.ts';

const POLL_MS = 250;
/** A server that restarts resumes its searches, so it is given this long to come back. */
const ABSENCE_MS = 60_000;

function shareDone({ status, budget, usage }: Search): number {
  return status === 'completed' ? 1 : shareUsed(budget, usage);
}

export function usageText({ usage, models }: Search): string {
  // Nothing is booked before a call ends, and an agent's first may take minutes.
  const tokens = usage.tokens > 0 ? `, ${usage.tokens} tokens` : '';
  const booked = tokens || usage.usd !== 0 ? `${tokens}, ${dollars(usage.usd)}` : '';
  const paid = models.length > 0 || usage.ask ? `, ${plural(usage.calls, 'call')}${booked}` : '';
  const asked = usage.ask ? ` (the evaluator: ${plural(usage.ask.calls, 'call')}, ${dollars(usage.ask.usd)})` : '';
  return `${plural(usage.candidates, 'candidate')}${paid}${asked}`;
}

export function searchProgress(search: SearchDetail): Progress {
  const state = search.progress ? ` (${search.progress.state.replace('-', ' ')})` : '';
  const text = `best ${scoreText(search.best?.score, search.best?.interval)}${state} | ${usageText(search)}`;
  const notice = search.waiting
    ? [search.waiting.message, search.waiting.command ?? []].flat().join('\n  ')
    : (search.failing ?? undefined);
  return { isRunning: search.status === 'running', share: shareDone(search), text, notice };
}

export function comparisonProgress({ running, searches }: Comparison): Progress {
  const ended = searches.filter(({ status }) => status !== 'running').length;
  const text = `${ended} of ${searches.length} searches have ended`;
  return { isRunning: running, share: mean(searches.map(shareDone)), text };
}

interface Progress {
  isRunning: boolean;
  share: number;
  text: string;
  /** Said once, above the bar. */
  notice?: string;
}

/** Shows a progress bar until the thing has stopped running, or the user interrupts. `resume` is a command. */
export async function watch<Thing>(
  read: () => Promise<Thing>,
  progressOf: (thing: Thing) => Progress,
  { interrupt, resume }: { interrupt: AbortSignal; resume: string },
): Promise<void> {
  const bar = new SingleBar({
    format: '{bar} {percentage}% | {text}',
    barsize: 24,
    noTTYOutput: true,
    notTTYSchedule: 10_000,
    gracefulExit: false,
  });
  bar.start(1000, 0, { text: 'starting' });
  let seenAt = Date.now();
  let said: string | undefined;
  try {
    while (!interrupt.aborted) {
      try {
        const { isRunning, share, text, notice = said } = progressOf(await read());
        seenAt = Date.now();
        if (notice !== said) say(`\n${(said = notice)}`);
        bar.update(Math.floor(1000 * share), { text });
        if (!isRunning) return;
      } catch (error) {
        const isAway = error instanceof ApiError && [0, 502, 503].includes(error.status);
        if (!isAway) throw error;
        if (Date.now() - seenAt > ABSENCE_MS) throw new Refusal(`${error.message} Carry on with: ${resume}`);
        bar.update({ text: 'waiting for the server to come back' });
      }
      await delay(POLL_MS);
    }
  } finally {
    bar.stop();
  }
}
