import { setMaxListeners } from 'node:events';
import { NEVER_SETTLES } from '../../worker/isolate/inside/protocol.ts';
import type { Job, Result, Scorer } from '../../worker/job.ts';
import { withInstallAdvice } from '../../worker/process/packages.ts';
import { deviation } from '../../worker/statistics.ts';
import { clip } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { findingsOf, note, warning } from './findings.ts';
import { jobFor, type JobOverrides, seedValue } from './job.ts';
import { allAlike, type Measurements, millisecondsOf, type Scored, scoresOf } from './measurements.ts';
import { whereToLook } from './places.ts';
import { canDistort, type Distortion, DISTORTIONS, probeOf } from './probes/programs.ts';
import type { Problem } from './problem.ts';
import { isText } from './program.ts';
import { CheckReport, type Finding } from './report.ts';

/** After this long, only what the verdict needs is still started. */
const BUDGET_SECONDS = 20;
const FRESH_SEEDS = 4;
const LANE = 'check';

/** The runtime names the imports that it can see. Many evaluators catch the others' errors, and only print them. */
function missingPackage({ feedback, logs }: Result): string | undefined {
  const complaint = /No module named '[\w.]+'/.exec(`${feedback}\n${logs}`)?.[0];
  return complaint && withInstallAdvice(complaint);
}

function fixFor({ status, error }: Result): string {
  if (/Cannot import "[^.]/.test(error ?? ''))
    return (
      'Install an npm package in the folder, and submit that with "ramify check" or "ramify run", which bundle it. ' +
      `Code that needs Node's own modules can be searched as a repository, with "ramify run --edit".`
    );
  if (error?.includes(NEVER_SETTLES)) return 'Resolve or reject every promise. The sandbox has no timers or events.';
  if (status === 'timeout') return 'Raise limits.seconds in problem.yaml, or make it faster.';
  if (status === 'out-of-memory') return 'Raise limits.memoryMb in problem.yaml, or make it use less.';
  if (status === 'invalid') return 'A search needs a valid start: fix the seed, or the rule that it breaks.';
  return '';
}

async function scoreSeed(problem: Problem, scorer: Scorer, where: string, overrides?: JobOverrides): Promise<Scored> {
  const result = await scorer.score(jobFor(problem, problem.seed, overrides), { lane: LANE });
  const { score, error, status, blame } = result;
  const lack = score === 0 && problem.manifest.format !== 'ramify' ? missingPackage(result) : undefined;
  if (lack) throw new Refusal(`The seed scores 0${where}. ${lack}`);
  if (score !== null) return { ...result, score };
  const verdict = status === 'invalid' ? 'is invalid' : 'does not score';
  const under = blame === 'evaluator' ? ` under ${problem.harness.evaluator}` : '';
  throw new Refusal(
    `The seed ${verdict}${under}${where}: ${clip(error ?? status, 2000)}\n${fixFor(result) || whereToLook(error ?? '', problem)}`.trimEnd(),
  );
}

/** A degenerate answer may send an evaluator into an endless loop, so a probe gets a few times what the seed needs. */
function probeJob(problem: Problem, distortion: Distortion, seed: Result): Job {
  const { hash, limits } = problem.harness;
  const seconds = Math.min(limits.seconds, 2 + Math.ceil((3 * seed.milliseconds) / 1000));
  // Workers keep a harness by its hash, and must not keep this limit for the search.
  const harness = { ...problem.harness, hash: hashOf(`${hash}/${seconds}`), limits: { ...limits, seconds } };
  return { ...jobFor(problem, probeOf(problem.seed, distortion)), harness };
}

function plannedProbes({ seed, manifest }: Problem): readonly Distortion[] {
  return canDistort(seed) && !manifest.build ? DISTORTIONS : [];
}

/** Where each evaluation is paid for, only those that a search would need too. It will find their answers stored. */
async function measureOnce(problem: Problem, scorer: Scorer): Promise<Measurements> {
  const seed = await scoreSeed(problem, scorer, '');
  const [stages, heldOut] = await scoreElsewhere(problem, scorer);
  return { seed, stages, heldOut, repeats: [], fresh: [], probes: new Map() };
}

function scoreElsewhere(problem: Problem, scorer: Scorer): Promise<[stages: Scored[], heldOut: Scored | undefined]> {
  const { stages, heldOut } = problem.manifest;
  return Promise.all([
    Promise.all(stages.map(({ name }) => scoreSeed(problem, scorer, ` on the stage "${name}"`, { stage: name }))),
    heldOut ? scoreSeed(problem, scorer, ' on the test split', { split: 'test' }) : undefined,
  ]);
}

async function measure(problem: Problem, scorer: Scorer, budgetSeconds: number): Promise<Measurements> {
  const started = performance.now();
  const seed = await scoreSeed(problem, scorer, '');
  const budget = new AbortController();
  setMaxListeners(Infinity, budget.signal);
  const left = budgetSeconds * 1000 - (performance.now() - started);
  const timer = setTimeout(() => budget.abort(), Math.max(0, left));
  if (left <= 0) budget.abort();

  const again = (overrides?: JobOverrides): Job => jobFor(problem, problem.seed, overrides);
  const afresh = (index: number): Job => again({ seed: seedValue(problem, index) });
  const surely = (job: Job): Promise<Result> => scorer.score(job, { lane: LANE });
  /** Nothing, where the budget ends before the job's turn. */
  const ifTime = (job: Job): Promise<Result[]> =>
    scorer.score(job, { lane: LANE, signal: budget.signal }).then(
      (result) => [result],
      (error: unknown) => (budget.signal.aborted ? [] : Promise.reject(error)),
    );
  const probe = async (name: Distortion): Promise<[Distortion, Result][]> =>
    (await ifTime(probeJob(problem, name, seed))).map((result) => [name, result]);

  // The scorer takes a lane's jobs in order, so the most telling come first.
  try {
    const [[screened, tested], repeat, fresh, probes, moreFresh, moreRepeats] = await Promise.all([
      scoreElsewhere(problem, scorer),
      surely(again()),
      surely(afresh(0)),
      Promise.all(plannedProbes(problem).map(probe)),
      Promise.all(Array.from({ length: FRESH_SEEDS - 1 }, (_, index) => ifTime(afresh(index + 1)))),
      ifTime(again()),
    ]);
    return {
      seed,
      stages: screened,
      heldOut: tested,
      repeats: [repeat, ...moreRepeats],
      fresh: [fresh, ...moreFresh.flat()],
      probes: new Map(probes.flat()),
    };
  } finally {
    clearTimeout(timer);
    budget.abort();
  }
}

/** Says what the check could not find out, so that its silence is not taken for approval. */
function* caveats(problem: Problem, measured: Measurements, budgetSeconds: number): Generator<Finding> {
  const { seed, fresh, heldOut, probes } = measured;
  const planned = plannedProbes(problem);
  const lack = missingPackage(seed);
  if (lack) yield warning(`The seed scores, but an import failed on the way. ${lack}`);
  if (seed.asked) {
    const { calls, model, tokens, usd } = seed.asked;
    const price = usd === null ? '' : ` and $${Number(usd.toPrecision(2))}`;
    return yield note(
      `One evaluation asks "${model}" ${calls} questions, for ${tokens} tokens${price}. To spend little, the check ` +
        'tried no other seed values and no degenerate programs. Set "noisy: true" if the score depends on the seed value.',
    );
  }
  if (heldOut && allAlike([seed, heldOut, ...fresh]))
    yield note(
      'The seed scores the same on the test split, so a held-out score may prove nothing. ' +
        'Choose the cases by context.split, or set heldOut: false in problem.yaml.',
    );
  if (planned.length === 0 && !isText(problem))
    yield note('No degenerate programs were tried: they are made only from TypeScript, JavaScript and Python.');
  const control = probes.get('unchanged');
  if (control?.score === null)
    yield note(`The probes say little, as the seed fails once it is wrapped: ${clip(control.error ?? '', 300)}`);
  const skipped = planned.filter((name) => name !== 'unchanged' && !probes.has(name));
  if (skipped.length > 0 || fresh.length < FRESH_SEEDS) {
    const untried = skipped.length > 0 ? `, and did not try these probes: ${skipped.join(', ')}` : '';
    yield note(
      `To stay near ${budgetSeconds} s, the check used ${fresh.length} of ${FRESH_SEEDS} fresh seeds${untried}.`,
    );
  }
  if (problem.manifest.format !== 'ramify')
    yield note('This evaluator runs the program itself, so a program could tamper with its score. Read the best one.');
}

/** Finds out, before any money is spent, whether a problem's scores can be believed. Refuses a seed that fails. */
export async function checkProblem(
  problem: Problem,
  scorer: Scorer,
  { budgetSeconds = BUDGET_SECONDS }: { budgetSeconds?: number } = {},
): Promise<{ report: CheckReport; seed: Result }> {
  const measured = await (problem.manifest.ask ? measureOnce : measure)(problem, scorer, budgetSeconds);
  const { seed, repeats, fresh, probes } = measured;
  const { noisy, timed, format } = problem.manifest;
  const scores = scoresOf([seed, ...fresh]);
  const findings = [...findingsOf(problem, measured), ...caveats(problem, measured, budgetSeconds)];
  const report: CheckReport = {
    seedScore: seed.score,
    milliseconds: millisecondsOf(measured),
    repeatable: allAlike([seed, ...repeats]),
    noisy: noisy ?? (timed || !allAlike([seed, ...repeats, ...fresh])),
    spread: scores.length > 1 && !allAlike([seed, ...fresh]) ? deviation(scores) : 0,
    ...(seed.asked && { asked: CheckReport.shape.asked.parse(seed.asked) }),
    tamperProof: format === 'ramify',
    probes: [...probes]
      .filter(([name]) => name !== 'unchanged')
      .map(([name, { status, score, error }]) => ({ name, status, score, detail: clip(error ?? '', 300) })),
    findings: findings.sort((a, b) => Number(a.level === 'note') - Number(b.level === 'note')),
  };
  return { report, seed };
}
