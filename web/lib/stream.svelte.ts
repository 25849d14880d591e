import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { SvelteSet } from 'svelte/reactivity';
import { ApiError, http } from './api.ts';

class Connection {
  /** Kept current by the app's root. */
  visible = $state(!document.hidden);
  online = $state(navigator.onLine);
  /** Counts the openings of the service's event stream. Whatever was read before the last one may be stale. */
  openings = $state(0);
  readonly broken = new SvelteSet<Follower>();
  readonly lost = $derived(this.broken.size > 0);
}

export const connection = new Connection();

interface Follower {
  /** Asked again before each attempt, so that it can say where to go on from. */
  path(signal: AbortSignal): string | Promise<string>;
  onopen?(): void;
  onevent(event: EventSourceMessage): void;
  /** The service said no, and asking again will not help. */
  onrefusal?(error: ApiError): void;
}

const LONGEST_WAIT = 5000;
/** The service writes to a quiet stream every 5 s. One that stays silent for this long has died unannounced. */
const LONGEST_SILENCE = 40_000;

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Reads one connection to its end, and says whether there may be more. */
async function read(follower: Follower, stop: AbortSignal): Promise<boolean> {
  const path = await follower.path(stop);
  const silence = new AbortController();
  const watch = (): ReturnType<typeof setTimeout> => setTimeout(() => silence.abort(), LONGEST_SILENCE);
  let watchdog = watch();
  try {
    const response = await http.request('GET', path, { signal: AbortSignal.any([stop, silence.signal]) });
    connection.broken.delete(follower);
    if (response.status === 204 || !response.body) return false;
    follower.onopen?.();
    const parser = createParser({ onEvent: (event) => follower.onevent(event) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      parser.feed(chunk.value);
    }
    return true;
  } finally {
    clearTimeout(watchdog);
  }
}

async function keepReading(follower: Follower, signal: AbortSignal): Promise<void> {
  for (let failures = 0; !signal.aborted; await sleep(Math.min(LONGEST_WAIT, 250 * 2 ** failures))) {
    try {
      if (!(await read(follower, signal))) return;
      failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof ApiError && [401, 403, 404].includes(error.status)) {
        connection.broken.delete(follower);
        return follower.onrefusal?.(error);
      }
      connection.broken.add(follower);
      failures++;
    }
  }
}

/**
 * Follows server-sent events from inside an effect, and returns the effect's teardown. A hidden tab lets go of its
 * streams, since a browser allows only six connections to a host. A change of network starts them afresh.
 */
export function follow(follower: Follower): (() => void) | undefined {
  void connection.online;
  if (!connection.visible) return;
  const stop = new AbortController();
  queueMicrotask(() => keepReading(follower, stop.signal));
  return () => {
    stop.abort();
    connection.broken.delete(follower);
  };
}
