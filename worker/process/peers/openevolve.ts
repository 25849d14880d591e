/** Runs an OpenEvolve evaluator's cascade. Only a program that finishes every stage has a score. */
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Execution, Job, Program } from '../../job.ts';
import { isSeed, keyOf } from '../identity.ts';
import type { Launcher } from '../launcher.ts';
import type { Outcome } from '../session.ts';
import { complaintOf, gateOf, merge, type Report, reportOf, scoreOf } from './openevolve-rules.ts';
import { linesOf, misreported, numbersOf, raisedIn, refused, runPeer, scored, textsOf, Values } from './peer.ts';

const Settings = z.object({
  cascade: z.boolean().default(true),
  thresholds: z.array(z.number()).default([0.5, 0.75]),
  featureDimensions: z.array(z.string()).default([]),
});
type Settings = z.infer<typeof Settings>;

const Stage = z.object({ what: z.literal('stage'), metrics: Values, artifacts: Values, last: z.boolean() });

/** One program's way through the stages. */
class Cascade {
  report: Report | undefined;
  /** For each threshold that it came to, whether it met it. */
  readonly met: boolean[] = [];
  complaint: string | undefined;

  constructor(
    readonly settings: Settings,
    /** Which thresholds stop a program that misses them. */
    private readonly enforced: boolean[],
  ) {}

  /** Takes a stage's report, and says whether the next stage should run. */
  advance({ last, ...given }: z.infer<typeof Stage>): boolean {
    const report = reportOf(given);
    this.complaint = complaintOf(report);
    this.report = this.report && !this.complaint ? merge(this.report, report) : report;
    if (this.complaint || last) return false;
    const stage = this.met.length;
    const [gate, threshold = -Infinity] = [gateOf(this.report.metrics), this.settings.thresholds[stage]];
    this.met.push(gate >= threshold);
    if (this.enforced[stage] && !this.met[stage])
      this.complaint = `Stage ${stage + 1} gave ${gate}, below its threshold of ${threshold}, so no later stage ran.`;
    return !this.complaint;
  }

  outcome(job: Job, logs: string): Outcome {
    const { metrics = {}, artifacts = {} } = this.report ?? {};
    const texts = { ...textsOf(metrics), ...artifacts };
    const feedback = linesOf(texts);
    const score = scoreOf(metrics, this.settings.featureDimensions);
    const raised = raisedIn([logs, ...Object.values(texts).filter((text) => typeof text === 'string')].join('\n'), job);
    const printed = logs.trim() ? [`The evaluator printed:\n${logs.trim().slice(-1_000)}`] : [];
    if (this.complaint) return refused(this.complaint, raised, feedback.length > 0 ? feedback : printed);
    if (score === undefined) return misreported('it returned no metric that is a number. Return a combined_score.');
    if (score === 0 && raised) return refused(raised, raised);
    return scored(score, numbersOf(metrics), feedback);
  }
}

/**
 * A threshold only saves time, so it must never cost a score that is needed. One that the seed itself misses is
 * waived, or the search could not climb towards it; and a program that has a score is not screened when measured again.
 */
export class OpenEvolve {
  readonly #metBySeed = new LRUCache<string, Promise<boolean[]>>({ max: 100 });
  readonly #finished = new LRUCache<string, true>({ max: 10_000 });

  async execute(launcher: Launcher, job: Job, problem: string): Promise<Execution> {
    const { data: settings, error } = Settings.safeParse(job.params);
    if (!settings) return { ...misreported(`its params are wrong. ${z.prettifyError(error)}`), logs: '', trace: [] };
    const { harness, program } = job;
    const [problemKey, programKey] = [keyOf(harness.hash, settings), keyOf(harness.hash, program.files)];

    async function run(job: Job, cascade: Cascade): Promise<Execution> {
      const { cascade: staged, thresholds } = cascade.settings;
      const execution = await runPeer(launcher, job, problem, {
        setup: { stages: staged ? thresholds.length + 1 : 0 },
        requests: { schema: Stage, answer: (stage) => ({ proceed: cascade.advance(stage) }) },
      });
      return 'failure' in execution
        ? execution
        : { ...cascade.outcome(job, execution.logs), logs: execution.logs, trace: [] };
    }

    const runSeed = (seed: Program): Promise<Execution> => {
      const cascade = new Cascade(settings, []);
      const execution = run({ ...job, program: seed }, cascade);
      const met = execution.then(
        () => cascade.met,
        () => {
          this.#metBySeed.delete(problemKey);
          return [];
        },
      );
      if (!this.#metBySeed.has(problemKey)) this.#metBySeed.set(problemKey, met);
      return execution;
    };

    if (isSeed(job)) return runSeed(program);
    const screened = settings.cascade && !this.#finished.has(programKey) && hasStages(job);
    if (screened && !this.#metBySeed.has(problemKey)) await runSeed(harness.reference);
    const cascade = new Cascade(settings, (screened && (await this.#metBySeed.get(problemKey))) || []);
    const execution = await run(job, cascade);
    if ('returned' in execution && !cascade.complaint) this.#finished.set(programKey, true);
    return execution;
  }
}

function hasStages({ harness: { files, evaluator } }: Job): boolean {
  return String(files[evaluator]).includes('evaluate_stage2');
}
