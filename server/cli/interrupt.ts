import { once } from 'node:events';
import { Refusal } from '../errors.ts';
import { say } from './output.ts';

let listening: AbortController | undefined;

/** From the first call on, aborts at the first Ctrl-C or SIGTERM. The second ends the process at once. */
export function interruption(): AbortSignal {
  return (listening ??= listen()).signal;
}

/** Has the command wind up as it does after Ctrl-C. */
export function interrupt(): void {
  listening?.abort();
}

export async function interrupted(): Promise<void> {
  if (!interruption().aborted) await once(interruption(), 'abort');
}

/** For a wait that has nothing to finish. */
export function unlessInterrupted<Value>(work: Promise<Value>): Promise<Value> {
  return listening ? Promise.race([work, interrupted().then(() => Promise.reject(new Refusal('Interrupted.')))]) : work;
}

function listen(): AbortController {
  const controller = new AbortController();
  let firstAt = 0;
  const onSignal = (): void => {
    firstAt ||= Date.now();
    // npm passes on a Ctrl-C that the terminal has delivered already, so one press can arrive twice.
    if (Date.now() - firstAt > 500) process.exit(130);
    if (!controller.signal.aborted) say('\nFinishing the work in flight. Press Ctrl-C again to end at once.');
    controller.abort();
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  return controller;
}
