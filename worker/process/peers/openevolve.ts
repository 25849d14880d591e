/** Runs an OpenEvolve evaluator's cascade. Only a program that finishes every stage has a score. */
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Execution, Job } from '../../job.ts';
import { clip } from '../../text.ts';
import { isSeed, keyOf } from '../identity.ts';
import type { Launcher } from '../launcher.ts';
import type { Outcome } from '../session.ts';
import {
  complaintOf,
  gateOf,
  merge,
  missingFrom,
  type Report,
  reportOf,
  ruleText,
  scoredNames,
  scoreOf,
} from './openevolve-rules.ts';
import {
  isValues,
  linesOf,
  misreported,
  numbersOf,
  raisedIn,
  refused,
  runPeer,
  scored,
  textsOf,
  Values,
} from './peer.ts';

const Settings = z.object({
  cascade: z.boolean().default(true),
  thresholds: z.array(z.number()).default([0.5, 0.75]),
  featureDimensions: z.array(z.string()).default([]),
});
type Settings = z.infer<typeof Settings>;

const Stage = z.object({ what: z.literal('stage'), metrics: Values, artifacts: Values, last: z.boolean() });

/** What the seed's run decides for every program. */
interface Rules {
  /** The metrics whose mean is the score. */
  names: string[];
  /** Those of them that each stage gives. */
  given: string[][];
  /** Which thresholds stop a program that misses them. */
  enforced: boolean[];
}

/** While the seed has no result, only an evaluator's own score can be believed. */
const WITHOUT_SEED: Rules = { names: ['combined_score'], given: [], enforced: [] };

/** One program's way through the stages. */
class Cascade {
  #report: Report = { metrics: {}, artifacts: {} };
  /** Each stage's own metrics. */
  readonly #stages: Values[] = [];
  /** For each threshold that it came to, whether it met it. */
  readonly #met: boolean[] = [];
  #complaint: string | undefined;

  constructor(
    private readonly settings: Settings,
    /** The run of the seed that decides them has none. */
    private readonly imposed?: Rules,
  ) {}

  get rules(): Rules {
    if (this.imposed) return this.imposed;
    const names = scoredNames(this.#report.metrics, this.settings.featureDimensions);
    const given = this.#stages.map((metrics) => names.filter((name) => missingFrom(metrics, [name]).length === 0));
    return { names, given, enforced: this.#met };
  }

  /** Takes a stage's report, and says whether the next stage should run. */
  advance({ last, ...given }: z.infer<typeof Stage>): boolean {
    const [report, stage] = [reportOf(given), this.#stages.length];
    this.#stages.push(report.metrics);
    // An earlier stage's number must not stand in for one that this stage failed to give.
    this.#complaint = complaintOf(report) ?? lackOf(report.metrics, this.imposed?.given[stage] ?? []);
    this.#report = stage > 0 && !this.#complaint ? merge(this.#report, report) : report;
    if (this.#complaint || last) return false;
    const [gate, threshold = -Infinity] = [gateOf(this.#report.metrics), this.settings.thresholds[stage]];
    this.#met.push(gate >= threshold);
    if (this.imposed?.enforced[stage] && !this.#met[stage])
      this.#complaint = `Stage ${stage + 1} gave ${gate}, below its threshold of ${threshold}, so no later stage ran.`;
    return !this.#complaint;
  }

  outcome(job: Job, logs: string): Outcome {
    const [{ metrics, artifacts }, { names }] = [this.#report, this.rules];
    const texts = { ...textsOf(metrics), ...artifacts };
    const feedback = linesOf(texts);
    const raised = raisedIn([logs, ...Object.values(texts).filter((text) => typeof text === 'string')].join('\n'), job);
    const printed = logs.trim() ? [`The evaluator printed:\n${logs.trim().slice(-1_000)}`] : [];
    if (this.#complaint) return refused(this.#complaint, raised, feedback.length > 0 ? feedback : printed);
    if (scoredNames(metrics, []).length === 0)
      return misreported('it returned no metric that is a number. Return a combined_score.');
    if (missingFrom(metrics, names).length > 0)
      return misreported('it returned no combined_score, and the seed, which shows what else counts, did not score.');
    const score = scoreOf(metrics, names);
    if (score === 0 && raised) return refused(raised, raised);
    return scored(score, numbersOf(metrics), [...ruleText(names), ...feedback]);
  }
}

function lackOf(metrics: Values, names: string[]): string | undefined {
  const missing = missingFrom(metrics, names);
  if (missing.length === 0) return undefined;
  const result = clip(JSON.stringify(metrics), 500);
  return `The evaluator gave no number for ${missing.join(', ')}, which the seed is scored by. It gave ${result}.`;
}

/**
 * Each worker learns the rules by running the seed, so they hold on every machine and after a restart. A threshold
 * only saves time, so it must never cost a score that is needed. One that the seed itself misses is waived, or the
 * search could not climb towards it; and a program that has a score is not screened when measured again.
 */
export class OpenEvolve {
  readonly #rules = new LRUCache<string, Promise<Rules | undefined>>({ max: 100 });
  readonly #finished = new LRUCache<string, true>({ max: 10_000 });

  async execute(launcher: Launcher, job: Job, problem: string): Promise<Execution> {
    const { data: settings, error } = Settings.safeParse(job.params);
    if (!settings) return { ...misreported(`its params are wrong. ${z.prettifyError(error)}`), logs: '', trace: [] };
    const { harness, program } = job;
    const problemKey = keyOf(harness.hash, harness.reference.files, settings);
    const programKey = keyOf(harness.hash, program.files);

    const run = async (job: Job, cascade: Cascade): Promise<Execution> => {
      const execution = await runPeer(launcher, job, problem, {
        setup: { stages: settings.cascade ? settings.thresholds.length + 1 : 0 },
        requests: { schema: Stage, answer: (stage) => ({ proceed: cascade.advance(stage) }) },
      });
      return 'failure' in execution
        ? execution
        : { ...cascade.outcome(job, execution.logs), logs: execution.logs, trace: [] };
    };

    let learning = this.#rules.get(problemKey);
    if (!learning) {
      const cascade = new Cascade(settings);
      const ofSeed = run({ ...job, program: harness.reference }, cascade);
      learning = ofSeed.then(
        (execution) => (hasScore(execution) ? cascade.rules : undefined),
        () => undefined,
      );
      this.#rules.set(problemKey, learning);
      // A failure is not remembered, as it may have been the machine's.
      void learning.then((rules) => rules ?? this.#rules.delete(problemKey));
      if (isSeed(job)) return ofSeed;
      await ofSeed;
    }
    const rules = (await learning) ?? WITHOUT_SEED;
    const isScreened = !isSeed(job) && !this.#finished.has(programKey);
    const execution = await run(job, new Cascade(settings, isScreened ? rules : { ...rules, enforced: [] }));
    if (hasScore(execution)) this.#finished.set(programKey, true);
    return execution;
  }
}

function hasScore(execution: Execution): boolean {
  return 'returned' in execution && isValues(execution.returned) && Number.isFinite(execution.returned.score);
}
