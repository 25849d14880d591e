/** A runner for one repository: it checks the starting point, and then scores what a server offers. */
import { deviation, mean, median } from '../../worker/statistics.ts';
import type { Client } from '../api/client.ts';
import type { EvaluationLease, Upload } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { each, editable } from '../problems/repository.ts';
import { type Baseline, measureBaseline } from './baseline.ts';
import { readCheckout } from './checkout.ts';
import { serveLeases } from './leases.ts';
import type { Project } from './project.ts';
import { Host, type HostOptions } from './host.ts';
import { pathFault, RepositoryScorer, type Verdict } from './scorer.ts';
import { readSources, type Sources, type Texts } from './sources.ts';
import type { Worktree } from './worktree.ts';

/** A duel is won most of the time by a lead of this many standard deviations of one evaluation. */
const DETECTABLE_DEVIATIONS = 2.5;

/** No program in any language. */
const BROKEN = ')( This file was broken on purpose.\n';

/** What the starting point says of a search to come. */
export interface Preflight {
  commands: { command: string; milliseconds: number }[];
  /** 1 for a speed-up. */
  score: number;
  /** The standard deviation of one evaluation; 0 where the score repeats. */
  noise: number;
  /** The smallest gain that a search is likely to confirm, in the score's units. */
  detectable: number;
  warnings: string[];
}

/** Commands that succeed on broken files are running something else, such as an installed copy. */
async function blindSpots(host: Host, { files, profiles }: Baseline, worktree: Worktree): Promise<string[]> {
  const { test, time, score } = host.project.manifest.repository;
  await worktree.hold(Object.fromEntries(Object.keys(files).map((path) => [path, BROKEN])));
  const blind: string[] = [];
  for (const command of [...each(test), ...each(time), ...each(score)]) {
    const { seconds = 0, scores = [], expectation } = profiles.get(command) ?? {};
    const outcome = await host.shell.run(worktree.place, command, { seconds });
    const isAlike = command !== score || expectation?.scoreIn(outcome) === scores[0];
    if (outcome.ending.clean && isAlike) blind.push(command);
  }
  await worktree.restore();
  return blind.map(
    (command) =>
      `"${command}" still succeeds when the files in "edit" are broken. Does it run an installed copy, or an old build?`,
  );
}

function weaknesses({ manifest: { repository } }: Project, { profiles }: Baseline): string[] {
  const workloads = each(repository.time);
  return [
    each(repository.test).length === 0 && 'There is no --test, so nothing checks that a candidate is still right.',
    workloads.length === 1 &&
      'Only one workload is timed, and the best program may be slower on other inputs. Repeat --time with small and large ones.',
    ...workloads.map(
      (command) =>
        profiles.get(command)?.expectation.isSilent &&
        `"${command}" prints nothing, so a run that ends early would pass for a fast one. Have it print a last line.`,
    ),
  ].filter((warning) => typeof warning === 'string');
}

export class Runner {
  private constructor(
    private readonly host: Host,
    private readonly sources: Sources,
    private readonly baseline: Baseline,
    readonly scorer: RepositoryScorer,
    private readonly warnings: string[],
  ) {}

  /** Refuses a project that no search could work on. `seed` takes the place of the checkout's editable files. */
  static async open(project: Project, options: HostOptions, seed?: Texts): Promise<Runner> {
    const fault = seed && pathFault(seed, editable(project.manifest.repository));
    if (fault) throw new Refusal(`This runner cannot take the problem's seed. ${fault} Give the same --edit.`);
    const checkout = await readCheckout(project.root);
    const sources = readSources(checkout, project);
    const host = await Host.open(project, checkout, Object.keys(sources.edit), options);
    try {
      const baseline = await measureBaseline(host, seed ?? sources.edit);
      const spare = await host.worktree();
      const warnings = [
        ...sources.warnings,
        ...weaknesses(project, baseline),
        ...(await blindSpots(host, baseline, spare)),
      ];
      return new Runner(host, sources, baseline, new RepositoryScorer(host, baseline, [spare]), warnings);
    } catch (error) {
      await host.close();
      throw error;
    }
  }

  get project(): Project {
    return this.host.project;
  }

  /** Identifies the files outside `edit`. */
  get start(): string {
    return this.host.snapshot.hash;
  }

  async preflight(): Promise<Preflight> {
    const commands = [...this.baseline.profiles].map(([command, { milliseconds }]) => ({
      command,
      milliseconds: median(milliseconds),
    }));
    const { score, noise } = await this.#noise();
    return { commands, score, noise, detectable: DETECTABLE_DEVIATIONS * noise, warnings: this.warnings };
  }

  /** The problem as a server stores it. Paths of this machine stay here. */
  upload({ noise }: Preflight): Upload {
    const { manifest } = this.project;
    const repository = { ...manifest.repository, expose: [], cache: [], start: this.start };
    const noisy = manifest.noisy ?? (manifest.timed || noise > 0);
    const under = (folder: string, texts: Texts): [string, string][] =>
      Object.entries(texts).map(([path, text]) => [folder + path, text]);
    const files = Object.fromEntries([...under('seed/', this.sources.edit), ...under('read/', this.sources.read)]);
    return { files: { ...files, 'problem.json': JSON.stringify({ ...manifest, noisy, repository }, null, 2) } };
  }

  /** Scores the programs of one version of a problem, until `stop` aborts. */
  serve(
    client: Client,
    { name, version }: { name: string; version: number },
    stop: AbortSignal,
    onVerdict?: (verdict: Verdict) => void,
  ): Promise<void> {
    stop.addEventListener('abort', () => void this.host.shell.close());
    const perform = async ({ files, split, seed }: EvaluationLease): Promise<Verdict> => {
      const verdict = await this.scorer.score(files, split, seed);
      onVerdict?.(verdict);
      return verdict;
    };
    return serveLeases(client, { kind: 'evaluations', wanted: { problem: name, version }, perform }, stop);
  }

  /** Ends its processes, and removes its worktrees. */
  close(): Promise<void> {
    return this.host.close();
  }

  async #noise(): Promise<{ score: number; noise: number }> {
    const { scores = [] } = this.baseline.profiles.get(this.project.manifest.repository.score ?? '') ?? {};
    if (scores.length > 0)
      return new Set(scores).size === 1
        ? { score: scores[0] ?? 0, noise: 0 }
        : { score: mean(scores), noise: deviation(scores) };
    this.host.say('Timing it against itself');
    const verdict = await this.scorer.measure(this.baseline.files, 'train', 0);
    if (!('score' in verdict)) {
      const cause = 'invalid' in verdict ? verdict.invalid : verdict.error;
      throw new Refusal(
        `${verdict.feedback ?? ''}\nThe starting point fails on a second try, so a command is unreliable: ${cause}`.trim(),
      );
    }
    const [low, high] = verdict.interval ?? [1, 1];
    return { score: 1, noise: Math.log(high / low) / 4 };
  }
}
