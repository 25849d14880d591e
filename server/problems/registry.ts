import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { FULL_STAGE, type Files, type Program, type Result, type Scorer } from '../../worker/job.ts';
import { Slots } from '../../worker/slots.ts';
import { Refusal } from '../errors.ts';
import type { Catalog } from '../models/catalog.ts';
import { programHash } from '../programs/program.ts';
import type { ProblemRow } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import { suggest } from '../validate.ts';
import { Asking } from './ask/asking.ts';
import { type Payer, sendDirectly } from './ask/direct.ts';
import { builtinProblems } from './builtin.ts';
import { checkProblem } from './check.ts';
import { jobFor, type JobOverrides } from './job.ts';
import { scoresOf } from './measurements.ts';
import { measurementOf, measuringSeeds } from './noise.ts';
import { listed } from './paths.ts';
import { packagesFor } from './probes/packages.ts';
import type { Problem } from './problem.ts';
import { readProblem } from './read.ts';

type Findings = Pick<ProblemRow, 'seedScore' | 'seedPicture' | 'check'>;

const UNCHECKED: Findings = { seedScore: null, seedPicture: null, check: null };

/** A version is known by the hash of its files, so one that comes back needs a line of its own. */
function restored(files: Files, version: number, newest: number): Files {
  const note = `# Version ${newest + 1} restores version ${version}.\n`;
  const path = Object.keys(files).find((each) => /^problem\.ya?ml$/.test(each)) ?? 'restored.txt';
  return { ...files, [path]: note + String(files[path] ?? '') };
}

export interface Scoring {
  scorerFor(problem: Problem): Scorer;
  /** Refuses a problem that this service cannot run, or whose settings for searches are wrong. */
  vet(problem: Problem): void;
}

/** The problems that the service knows, in all their versions. */
export class ProblemRegistry {
  readonly #loaded: LRUCache<string, Problem, ProblemRow>;
  /** Versions are numbered one at a time. */
  readonly #adding = new Slots(1);

  constructor(
    private readonly store: Store,
    readonly scoring: Scoring,
    private readonly catalog: Pick<Catalog, 'entries' | 'agents'>,
  ) {
    this.#loaded = new LRUCache({
      max: 32,
      ignoreFetchAbort: true,
      // The stored hash stands even if a later release would read the same files into another.
      fetchMethod: async (hash, _stale, { context }) => ({ ...readProblem(await store.problems.files(context)), hash }),
    });
  }

  /** Adds the built-in problems that are new or changed, except where a user has submitted a version of their own. */
  async installBuiltins(builtins = builtinProblems()): Promise<void> {
    for (const problem of await builtins) {
      const newest = await this.store.problems.find(problem.manifest.name);
      if (!newest || (newest.builtin && newest.hash !== problem.hash)) await this.#add(problem, UNCHECKED, true);
    }
  }

  /** Scores the seeds that have no score yet, one at a time, so that each problem has a figure and a picture to show. */
  async scoreSeeds(signal: AbortSignal): Promise<void> {
    const rows = (await this.store.problems.list()).filter(
      (row) => row.seedScore === null && row.runtime === 'isolate' && !row.manifest.ask,
    );
    for (const row of rows) {
      if (signal.aborted) return;
      const problem = await this.load(row);
      const { score, picture } = await this.scoring.scorerFor(problem).score(jobFor(problem, problem.seed), { signal });
      await this.store.problems.update(row.hash, { seedScore: score, seedPicture: picture });
    }
    // One evaluation says too little of these. They come last, since a mean takes a while.
    for (const row of rows) if (row.manifest.noisy && !signal.aborted) await this.checked(row);
  }

  async find(name: string, version?: number): Promise<ProblemRow> {
    const row = await this.store.problems.find(name, version);
    if (row) return row;
    const newest = await this.store.problems.find(name);
    if (newest) throw new Refusal(`"${name}" has no version ${version}. The newest is ${newest.version}.`, 404);
    const known = (await this.store.problems.list()).map((each) => each.name);
    throw new Refusal(`There is no problem "${name}". ${suggest(name, known)}`, 404);
  }

  load(row: ProblemRow): Promise<Problem> {
    return this.#loaded.forceFetch(row.hash, { context: row });
  }

  /** Undefined unless its evaluator asks a model. */
  askingFor(problem: Problem): Asking | undefined {
    const { ask } = problem.manifest;
    return ask && new Asking(problem, ask, this.scoring.scorerFor(problem), this.store, this.catalog);
  }

  /** Reads and checks a folder, and stores nothing but a model's answers. */
  async try(files: Files, name?: string, payer?: Payer): Promise<Findings & { name: string; notes: string[] }> {
    const problem = readProblem(files, { name });
    return { ...(await this.#check(problem, payer)), name: problem.manifest.name, notes: problem.notes };
  }

  /**
   * Checks a folder and stores it as a new version, unless it is a known one. Where its name is taken, `refuse` stores
   * nothing, and `replace` makes it the newest version even if it is an earlier one.
   */
  async submit(
    files: Files,
    name?: string,
    payer?: Payer,
    ifTaken?: 'refuse' | 'replace',
  ): Promise<{ row: ProblemRow; isNew: boolean; notes: string[] }> {
    const problem = readProblem(files, { name });
    const newest = await this.store.problems.find(problem.manifest.name);
    if (newest && ifTaken === 'refuse')
      throw new Refusal(`There is a ${newest.builtin ? 'built-in ' : ''}problem named "${newest.name}" already.`, 409);
    const known = await this.store.problems.byHash(problem.hash);
    if (known && newest && known.version < newest.version && ifTaken === 'replace')
      return this.submit(restored(problem.files, known.version, newest.version), name, payer, ifTaken);
    const { row, isNew } = known
      ? { row: await this.checked(known, payer), isNew: false }
      : await this.#add(problem, await this.#check(problem, payer), false);
    return { row, isNew, notes: [...problem.notes, ...(await this.#aboutVersion(row, isNew))] };
  }

  /** A version that was made by accident, or one that is not the newest, must not go unnoticed. */
  async #aboutVersion({ name, version, files }: ProblemRow, isNew: boolean): Promise<string[]> {
    const other = await this.store.problems.find(name, isNew ? version - 1 : undefined);
    if (!other || other.version === version) return [];
    if (!isNew) return [`These files are version ${version}. A request that names no version gets ${other.version}.`];
    const changed = Object.keys({ ...other.files, ...files }).filter((path) => files[path] !== other.files[path]);
    return [
      `This is version ${version}, with a leaderboard of its own. It differs from the last in ${listed(changed)}.`,
    ];
  }

  /** The row with its check report, which built-in problems get only when it is first wanted. */
  async checked(row: ProblemRow, payer?: Payer): Promise<ProblemRow> {
    // Release 0.1.0 measured a noisy seed only once.
    if (row.check && (!row.check.noisy || row.check.measurements)) return row;
    const findings = await this.#check(await this.load(row), payer);
    if (!(await this.store.problems.update(row.hash, findings)))
      throw new Refusal(`The problem "${row.name}" has been deleted. Submit it again.`, 404);
    return { ...row, ...findings };
  }

  /** Scores one program now, outside any search. On a noisy problem that is its mean, unless a seed value is given. */
  async evaluate(
    row: ProblemRow,
    program: Program,
    overrides: JobOverrides,
    signal: AbortSignal,
    payer?: Payer,
  ): Promise<Result & { measurements: number }> {
    const problem = await this.load(row);
    const result = await this.#evaluateOnce(problem, program, overrides, signal, payer);
    const { split = 'train', stage = FULL_STAGE, seed, params } = overrides;
    const isUsual =
      split === 'train' && stage === FULL_STAGE && seed === undefined && !params && row.runtime !== 'external';
    const isNoisy = row.manifest.noisy ?? row.check?.noisy ?? row.manifest.timed;
    if (!isUsual || !isNoisy || row.manifest.ask || result.score === null) return { ...result, measurements: 1 };
    const repeats = await this.#repeat(problem, program, result, signal);
    const failure = repeats.find(({ score }) => score === null);
    return failure ? { ...failure, measurements: 1 } : { ...result, ...measurementOf(scoresOf(repeats)) };
  }

  #repeat(
    problem: Problem,
    program: Program,
    first: { milliseconds: number },
    signal?: AbortSignal,
  ): Promise<Result[]> {
    const scorer = this.scoring.scorerFor(problem);
    const jobs = measuringSeeds(problem, first).map((seed) => jobFor(problem, program, { seed }));
    return Promise.all(jobs.map((job) => scorer.score(job, { lane: 'check', signal })));
  }

  async #evaluateOnce(
    problem: Problem,
    program: Program,
    overrides: JobOverrides,
    signal: AbortSignal,
    payer: Payer | undefined,
  ): Promise<Result> {
    this.scoring.vet(problem);
    const job = jobFor(problem, program, overrides);
    const stages = [...problem.manifest.stages.map(({ name }) => name), FULL_STAGE];
    if (!stages.includes(job.stage))
      throw new Refusal(`stage: there is no stage "${job.stage}". ${suggest(job.stage, stages)}`);
    const result = await this.#scorerFor(problem, payer, signal).score(job, { signal });
    const [hash, { split, stage, seed }, { journal }] = [programHash(program), job, this.store];
    // In turn with a deletion of the problem.
    await journal.inTurn(async () => {
      if (!(await this.store.problems.byHash(problem.hash))) return;
      const row = {
        id: randomUUID(),
        problem: problem.hash,
        program: hash,
        search: null,
        candidate: null,
        split,
        stage,
        seed,
      };
      await this.store.problems.addEvaluation(
        { hash, ...program },
        { ...row, result: { ...result, artifact: null, examples: undefined }, createdAt: new Date() },
      );
    });
    return result;
  }

  #scorerFor(problem: Problem, payer: Payer | undefined, signal?: AbortSignal): Scorer {
    return this.askingFor(problem)?.paying(sendDirectly(payer, signal)) ?? this.scoring.scorerFor(problem);
  }

  async #check(problem: Problem, payer: Payer | undefined): Promise<Findings> {
    this.scoring.vet(problem);
    if (problem.harness.runtime === 'external') return UNCHECKED;
    const { report, seed } = await checkProblem(problem, this.#scorerFor(problem, payer));
    const scores = report.noisy && !report.asked ? scoresOf(await this.#repeat(problem, problem.seed, report)) : [];
    const { score: seedScore, ...spread } = measurementOf(scores.length > 0 ? scores : [report.seedScore]);
    const packages = await packagesFor(problem, this.scoring.scorerFor(problem));
    return { seedScore, seedPicture: seed.picture, check: { ...report, seedScore, ...spread, packages } };
  }

  #add(
    { hash, manifest, harness, files, notes }: Problem & { notes: string[] },
    findings: Findings,
    builtin: boolean,
  ): Promise<{ row: ProblemRow; isNew: boolean }> {
    return this.#adding.hold({}, async () => {
      const known = await this.store.problems.byHash(hash);
      const added = { hash, name: manifest.name, manifest, runtime: harness.runtime, builtin, notes, ...findings };
      return { row: known ?? (await this.store.problems.add(added, files)), isNew: !known };
    });
  }
}
