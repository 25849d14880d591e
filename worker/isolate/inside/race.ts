import type { Invalid, Race, Timing } from '../../evaluator.ts';
import type { Instance } from './instance.ts';
import type { EvaluatorHost, Role } from './protocol.ts';
import { copyFor } from './values.ts';

const DEFAULT_ROUNDS = 12;

/** Times the program against the reference. `start` makes a new instance of either. */
export function runRace<Args extends unknown[], Value>(
  race: Race<Args, Value>,
  start: (role: Role) => Instance,
  host: EvaluatorHost,
): Timing | Invalid {
  const { call, rounds = DEFAULT_ROUNDS } = race;
  if (!Number.isInteger(rounds) || rounds < 3) throw new RangeError('context.time() needs at least 3 rounds.');
  const warmUps = Math.max(1, Math.floor(rounds / 5));
  const times: Record<Role, number[]> = { program: [], reference: [] };
  const seen = new Set<string>();
  let runners: Record<Role, Instance> | undefined;

  for (let round = 0; round < rounds; round++) {
    const args = race.input(round);
    if (!Array.isArray(args)) throw new TypeError('input() of context.time() must return an array of arguments.');
    const fingerprint = host.fingerprint(
      copyFor('input() returned', args, (value) => (typeof value === 'function' ? {} : undefined)),
    );
    // No instance meets the same input twice, so to remember answers gains nothing.
    if (!runners || seen.has(fingerprint)) runners = { program: start('program'), reference: start('reference') };
    seen.add(fingerprint);

    const answers: Partial<Record<Role, unknown>> = {};
    const order: Role[] = round % 2 ? ['program', 'reference'] : ['reference', 'program'];
    for (const role of order) {
      const { answer, milliseconds } = runners[role].timed(call, args);
      answers[role] = answer;
      if (round >= warmUps) times[role].push(milliseconds);
    }
    const invalid = race.check?.(answers.program as Value, answers.reference as Value, args);
    if (invalid) return { invalid };
  }
  return host.timingOf(times.program, times.reference);
}
