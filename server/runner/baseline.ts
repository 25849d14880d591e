/** Runs the commands on the starting point, before any model is paid. */
import { Refusal } from '../errors.ts';
import { listed } from '../problems/paths.ts';
import { each } from '../problems/repository.ts';
import { Expectation } from './guards.ts';
import { failureOf, type Host, tailOf } from './host.ts';
import type { Outcome } from './shell.ts';
import type { Texts } from './sources.ts';
import type { Worktree } from './worktree.ts';

/** A command is run again, to see how it varies, up to this often; but only twice in all where that takes this long. */
const REPEATS = { runs: 4, milliseconds: 20_000 };

/** A candidate may take this many times as long as the starting point's first run, which may have had to build. */
const PATIENCE = { times: 10, leastSeconds: 20 };

export interface Profile {
  expectation: Expectation;
  /** Of each run. */
  milliseconds: number[];
  scores: number[];
  /** The limit for a candidate. */
  seconds: number;
}

export interface Baseline {
  files: Texts;
  worktree: Worktree;
  /** By command. */
  profiles: Map<string, Profile>;
}

function refusal({ checkout, shell, project }: Host, outcome: Outcome, fault: string, advice: string): Refusal {
  const absent = checkout.ignored.filter((path) => !/(node_modules|__pycache__|venv)\/$/.test(path));
  const lines = [
    tailOf(outcome),
    `\nOn the starting point, ${fault}\n${advice}`,
    shell.isSandboxed &&
      !outcome.ending.clean &&
      'If it works in your terminal: here it has no network, no .env and no home folder. ' +
        'Install packages with --setup, let it read a path with --expose, or write to one with --cache.',
    absent.length > 0 && !outcome.ending.clean && `Git ignores these, so they are not there: ${listed(absent)}.`,
    outcome.ending.status === 'timeout' && !project.hasTimeLimit && 'Give it longer with --timeout.',
  ];
  return new Refusal(lines.filter(Boolean).join('\n').trim());
}

export async function measureBaseline(host: Host, files: Texts): Promise<Baseline> {
  const { manifest, hasTimeLimit } = host.project;
  const { test, time, score, metric, heldOut } = manifest.repository;
  const worktree = await host.worktree();
  await worktree.hold(files);
  const profiles = new Map<string, Profile>();

  async function observe(command: string, isScored: boolean, seed: number): Promise<Profile> {
    const outcome = await host.shell.run(worktree.place, command, { seconds: host.seconds, seed });
    if (!outcome.ending.clean)
      throw refusal(host, outcome, failureOf(outcome), 'It must succeed before a search can start.');
    const patience = Math.max(PATIENCE.leastSeconds, (PATIENCE.times * outcome.milliseconds) / 1000);
    const profile = profiles.get(command) ?? {
      expectation: new Expectation(outcome, metric),
      milliseconds: [],
      scores: [],
      seconds: hasTimeLimit ? host.seconds : Math.ceil(patience),
    };
    profiles.set(command, profile);
    profile.expectation.learn(outcome);
    profile.milliseconds.push(outcome.milliseconds);
    const value = isScored ? profile.expectation.scoreIn(outcome) : undefined;
    if (typeof value === 'number') profile.scores.push(value);
    if (typeof value !== 'string') return profile;
    const advice = 'Print the score as the last line, or as "NAME: 1.2" with --metric NAME. Its output is above.';
    throw refusal(host, outcome, `"${command}" ${value}.`, advice);
  }

  for (const command of each(test)) {
    host.say(`Testing the starting point: ${command}`);
    await observe(command, false, 0);
  }
  for (const command of [...each(time), ...each(score)]) {
    host.say(`Measuring it: ${command}`);
    for (let run = 0; run < REPEATS.runs; run++) {
      const { milliseconds } = await observe(command, score !== undefined, run);
      if (run > 0 && Math.min(...milliseconds) * (run + 2) > REPEATS.milliseconds) break;
    }
  }
  for (const command of each(heldOut)) await observe(command, score !== undefined, 0);
  await worktree.accept();
  return { files, worktree, profiles };
}
