/** Scores programs with a repository's own commands, one at a time. */
import type { Timing } from '../../worker/evaluator.ts';
import type { Failure, Split } from '../../worker/job.ts';
import { Refusal } from '../errors.ts';
import { hashOfFiles } from '../hash.ts';
import { listed, safePath } from '../problems/paths.ts';
import { each, editable } from '../problems/repository.ts';
import type { Baseline, Profile } from './baseline.ts';
import { faultInText } from './guards.ts';
import { isSlower, overall, race, type Side } from './race.ts';
import { failureOf, type Host, tailOf } from './host.ts';
import type { Outcome } from './shell.ts';
import type { Texts } from './sources.ts';
import type { Worktree } from './worktree.ts';

/** The two sides of a duel take turns. With a worktree each, neither is built and tested twice. */
const WORKTREES = 2;

/** The answer to a lease. */
export type Verdict = { feedback?: string; logs?: string } & (
  | { score: number; interval?: [number, number]; cases?: Record<string, number> }
  | { invalid: string }
  | { error: string; status: Failure['status'] }
);

/** Ends an evaluation with a result. */
class Rejected extends Error {
  constructor(readonly verdict: Verdict) {
    super();
  }
}

interface Slot {
  worktree: Worktree;
  /** The hash of the program that it holds. */
  program?: string;
  /** The commands that have run on that program. */
  done: Set<string>;
}

/** Why this runner will not write these files, if it will not. */
export function pathFault(files: Texts, isEditable: (path: string) => boolean): string | undefined {
  const isSafe = (path: string): boolean => {
    try {
      return safePath(path) === path;
    } catch {
      return false;
    }
  };
  const barred = Object.keys(files).filter((path) => !isSafe(path) || !isEditable(path));
  return barred.length > 0 ? `It holds files outside "edit": ${listed(barred)}.` : undefined;
}

function timingText(command: string, { speedup, milliseconds, referenceMilliseconds }: Timing): string {
  const [own, other] = [milliseconds, referenceMilliseconds].map((each) => Number(each.toPrecision(3)));
  return `"${command}" takes ${own} ms, against ${other} ms at the start: ${speedup.toPrecision(3)} times as fast.`;
}

export class RepositoryScorer {
  /** The one that was used last comes last. */
  #slots: Slot[];

  constructor(
    private readonly host: Host,
    private readonly baseline: Baseline,
    spare: Worktree[] = [],
  ) {
    // A race needs the starting point at hand, in a worktree that no candidate has touched.
    const free = host.project.manifest.timed ? spare : [...spare, baseline.worktree];
    this.#slots = free.map((worktree) => ({ worktree, done: new Set() }));
  }

  /** A bad program is a verdict. It rejects where this machine or the starting point fails. */
  async score(files: Texts, split: Split, seed: number): Promise<Verdict> {
    const { repository, timed } = this.host.project.manifest;
    const fault = pathFault(files, editable(repository)) ?? faultInText(this.baseline.files, files, repository.metric);
    if (fault) return { invalid: fault };
    // Timing the starting point against itself would only add noise to every duel with it.
    if (timed && hashOfFiles(files) === hashOfFiles(this.baseline.files)) return { score: 1, interval: [1, 1] };
    return this.measure(files, split, seed);
  }

  /** Runs the commands on a program that is known to be allowed. */
  async measure(files: Texts, split: Split, seed: number): Promise<Verdict> {
    const slot = await this.#slotFor(files);
    const verdict = await this.#evaluate(slot, split, seed).catch((error: unknown) =>
      error instanceof Rejected ? error.verdict : Promise.reject(error),
    );
    const changed = await slot.worktree.restore();
    if (changed.length > 0 || !('score' in verdict)) slot.done.clear();
    if (changed.length > 0) return { invalid: `While it ran, it changed files outside "edit": ${listed(changed)}.` };
    if (split === 'train') return verdict;
    // What a held-out command prints stays on this machine.
    return 'score' in verdict
      ? { score: verdict.score, interval: verdict.interval }
      : { invalid: 'It fails held out.' };
  }

  async #slotFor(files: Texts): Promise<Slot> {
    const program = hashOfFiles(files);
    const isFull = this.#slots.length === WORKTREES;
    const slot = this.#slots.find((held) => held.program === program) ??
      this.#slots.find((held) => held.program === undefined || isFull) ?? {
        worktree: await this.host.worktree(),
        done: new Set(),
      };
    this.#slots = [...this.#slots.filter((other) => other !== slot), slot];
    if (slot.program !== program) slot.done.clear();
    slot.program = program;
    await slot.worktree.hold(files);
    return slot;
  }

  async #evaluate(slot: Slot, split: Split, seed: number): Promise<Verdict> {
    const { test, time, score, heldOut } = this.host.project.manifest.repository;
    let logs = '';
    for (const command of each(test).filter((each) => !slot.done.has(each)))
      logs += `$ ${command}\n${tailOf(await this.#run(slot, command, seed))}\n`;
    const commands = each(split === 'test' ? heldOut : (score ?? time));
    const [command] = commands;
    if (command === undefined) return { invalid: 'This runner has no "heldOut" command.' };
    if (score === undefined) return { ...(await this.#time(slot, commands, seed)), logs };
    const outcome = await this.#run(slot, command, seed);
    const value = this.#profile(command).expectation.scoreIn(outcome);
    const shown = { feedback: tailOf(outcome), logs };
    return typeof value === 'number' ? { score: value, ...shown } : { invalid: `"${command}" ${value}.`, ...shown };
  }

  async #time(slot: Slot, workloads: string[], seed: number): Promise<Verdict> {
    const timings = new Map<string, Timing>();
    const isGuarded = workloads.length > 1;
    let output = '';
    for (const command of workloads) {
      const time = async (side: Side): Promise<number> => {
        if (side === 'start') return this.#timeStart(command, seed);
        const outcome = await this.#run(slot, command, seed);
        output = tailOf(outcome);
        return outcome.milliseconds;
      };
      // The first run may have to build.
      if (!slot.done.has(command)) await time('candidate');
      const timing = await race(time, seed, isGuarded);
      if (isGuarded && isSlower(timing))
        return { invalid: `No workload may get slower, but ${timingText(command, timing)}` };
      timings.set(command, timing);
    }
    const { speedup, interval } = overall([...timings.values()]);
    const lines = [...timings].map(([command, timing]) => timingText(command, timing));
    const cases = Object.fromEntries([...timings].map(([command, timing]) => [command, timing.speedup]));
    return { score: speedup, interval, ...(isGuarded && { cases }), feedback: [...lines, output].join('\n').trim() };
  }

  async #timeStart(command: string, seed: number, mayRetry = true): Promise<number> {
    const outcome = await this.host.shell.run(this.baseline.worktree.place, command, {
      seconds: this.host.seconds,
      seed,
    });
    if (outcome.ending.clean) return outcome.milliseconds;
    if (mayRetry) return this.#timeStart(command, seed, false);
    throw new Refusal(`${tailOf(outcome)}\n\nThe starting point no longer works: ${failureOf(outcome)}`);
  }

  /** Throws `Rejected` unless the command succeeds, and runs to its end. */
  async #run(slot: Slot, command: string, seed: number): Promise<Outcome> {
    const { seconds, expectation } = this.#profile(command);
    const outcome = await this.host.shell.run(slot.worktree.place, command, { seconds, seed });
    const { clean, status } = outcome.ending;
    const feedback = tailOf(outcome);
    if (status === 'timeout')
      throw new Rejected({ status, error: `"${command}" took over ${seconds} s.`, logs: feedback });
    if (status === 'out-of-memory')
      throw new Rejected({ status, error: `"${command}" ran out of memory.`, logs: feedback });
    if (!clean) throw new Rejected({ invalid: failureOf(outcome), feedback });
    if (expectation.endedEarly(outcome))
      throw new Rejected({ invalid: `"${command}" ended before it printed what it does at the start.`, feedback });
    slot.done.add(command);
    return outcome;
  }

  #profile(command: string): Profile {
    return this.baseline.profiles.get(command) as Profile;
  }
}
