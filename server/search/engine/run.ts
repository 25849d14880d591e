import { EventEmitter, setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Program, Scorer } from '../../../worker/job.ts';
import { messageOf } from '../../../worker/text.ts';
import { Refusal } from '../../errors.ts';
import { EXTERNAL } from '../../models/external.ts';
import type { Model } from '../../models/model.ts';
import type { Asking } from '../../problems/ask/asking.ts';
import type { Problem } from '../../problems/problem.ts';
import { isText } from '../../problems/program.ts';
import type { SearchStatus } from '../../store/values.ts';
import { allFinished, Halted, unlessHalted } from '../halted.ts';
import type { Candidate } from '../history/candidate.ts';
import type { History } from '../history/history.ts';
import { EVALUATOR_FAULT } from '../history/notes.ts';
import { systemText } from '../prompt/sections.ts';
import { Templates } from '../prompt/templates.ts';
import type { Budget } from '../request.ts';
import { Strategy } from '../strategy/strategy.ts';
import type { Assignment } from '../strategy/types.ts';
import { BudgetTracker } from './budget.ts';
import { Champion } from './champion.ts';
import { Duels, type Noise } from './duel.ts';
import { Evaluations } from './evaluate.ts';
import { EvaluatorQuestions } from './evaluator-questions.ts';
import { Loop } from './loop.ts';
import { ModelCalls, type Signals } from './model-calls.ts';
import { Step, type StepDependencies } from './step.ts';
import { endOf, goalReached, Streaks } from './stopping.ts';

/** How often the time used is written down and checked. */
const TICK_MS = 1000;
/** A search that is stopped, or whose time is up, gives its calls in flight this long. */
const OVERTIME_MS = 10_000;
/** The call after a slower one waits a tenth as long for its score, so as not to build on a parent that is beaten. */
const SLOW_CALL_MS = 3000;
/** Steps that have finished but for their write. Past this many, new ones wait for the database. */
const UNWRITTEN_STEPS = 256;

/** Steps that start in one turn of the event loop get their replies in one, and hold up everything else meanwhile. */
const STEPS_AT_ONCE = 2;

/** What a search is given from outside. */
export interface RunInputs {
  problem: Problem;
  version: number;
  noise: Noise | undefined;
  /** Those that a program can import. */
  packages?: string[];
  scorer: Scorer;
  /** Present where the evaluator asks a model. */
  asking?: Asking;
  models: Model[];
  catalog: StepDependencies['catalog'];
}

/** All that a search may pay for. */
export function modelsOf({ models, asking }: RunInputs): Model[] {
  return asking ? [...models, asking.model] : models;
}

function controller(): AbortController {
  const made = new AbortController();
  setMaxListeners(0, made.signal);
  return made;
}

/** The life of one search in this process: it keeps steps in flight while the search runs, and ends it in good order. */
export class Run extends EventEmitter<{ idle: [] }> {
  readonly strategy: Strategy;
  readonly #uses: StepDependencies;
  readonly #champion: Champion;
  readonly #loop: Loop;
  readonly #work = new Set<Promise<void>>();
  readonly #steps = new Set<Step>();
  /** Children that models are being asked for, and steps of model-free operators that have offered none yet. */
  readonly #proposing = { model: 0, modelFree: 0 };
  readonly #closing = controller();
  /** Each is replaced at the next start, once it has aborted. A step keeps those that it started under. */
  #withdraw = controller();
  #abort = controller();
  #streaks = new Streaks();
  /** Why the search will complete as soon as its work is done. */
  #goal: string | undefined;
  /** Set while this process runs the search. */
  #ticker: NodeJS.Timeout | undefined;
  #isAwake = false;

  constructor(
    readonly history: History,
    readonly inputs: RunInputs,
  ) {
    super();
    const { problem, noise, asking, models, catalog, packages } = inputs;
    const strategy = (this.strategy = new Strategy(history, problem, models));
    const budget = new BudgetTracker(history, problem.manifest.stages.length + 1, noise !== undefined);
    const calls = new ModelCalls(history, problem.manifest.name, budget, (reason) => this.#pauseFor(reason));
    const scorer = asking ? new EvaluatorQuestions(asking, history, calls, () => this.#signals) : inputs.scorer;
    const evaluations = new Evaluations(history, problem, scorer, strategy.settings.warmStart, this.#closing.signal);
    const templates = new Templates(problem.prompts, isText(problem));
    const system = systemText(templates, problem, strategy.settings.warmStart, packages);
    this.#uses = { history, strategy, budget, calls, evaluations, catalog, templates, system };
    const duels = noise && new Duels(history, problem, evaluations, budget, noise);
    this.#champion = new Champion(history, problem.manifest, evaluations, duels);
    this.#loop = new Loop(history, strategy, evaluations, this.#champion, noise !== undefined, () => this.#isEnding);
    history.on('outcome', (candidate) => {
      this.#pauseFor(
        this.#streaks.afterOutcome(candidate, history.notes.about(candidate, EVALUATOR_FAULT) !== undefined),
      );
      this.#wake();
    });
  }

  get isIdle(): boolean {
    return this.history.row.status !== 'running' && this.#work.size === 0;
  }

  /** Takes up where the history leaves off. Resolves once the candidates that were pending have their outcomes. */
  start(): Promise<void> {
    if (this.history.row.status === 'running') this.#begin();
    return this.#track(allFinished([this.#champion.catchUp(), this.#scorePending()]));
  }

  /** Calls in flight are not cut short: they are paid for, so their replies are stored and scored. */
  pause(reason = 'Paused on request.', fault = false): void {
    if (this.history.row.status === 'paused') return;
    this.#expect('paused', 'running');
    this.#end('paused', reason, fault);
  }

  stop(): void {
    if (this.history.row.status === 'stopped') return;
    this.#expect('stopped', 'running', 'paused');
    this.#end('stopped', 'Stopped on request.');
    setTimeout(() => this.#abort.abort(new Halted()), OVERTIME_MS).unref();
  }

  resume(budget: Budget): void {
    const { row } = this.history;
    this.#expect('resumed', 'running', 'paused', 'completed');
    if (row.status === 'completed' && JSON.stringify(budget) === JSON.stringify(row.budget))
      throw new Refusal('The search has completed. To continue it, resume it with a larger budget.', 409);
    this.history.set({ budget });
    if (row.status !== 'running') this.history.setStatus('running', null);
    void this.start();
  }

  guide(text: string): void {
    this.history.set({ guidance: text.trim() || null });
    this.history.event('guidance', { text });
    if (!this.#ticker || this.history.row.models.join() !== EXTERNAL) return;
    // Prompts may wait for a person for hours. Those that nobody has taken are written again, with the guidance.
    this.#withdraw.abort(new Halted());
    this.#withdraw = controller();
  }

  inject(program: Program): Candidate {
    const candidate = this.history.admit({ operator: 'inject', program });
    this.history.event('inject', { candidate: candidate.number });
    void this.#track(this.#scorePending());
    return candidate;
  }

  async exclude(root: Candidate): Promise<void> {
    if (root.number === 0)
      throw new Refusal('The seed cannot be excluded. Stop the search, or fork it from another candidate.');
    if (root.excluded) return;
    this.history.event('exclude', { candidate: root.number });
    await this.#track(this.#champion.exclude(this.history.population.subtree(root)));
  }

  /** Undoes an exclusion, but not for those descendants that another one covers. */
  async include(root: Candidate): Promise<void> {
    const { population } = this.history;
    const roots = (await this.history.exclusions()).filter((other) => other !== root);
    const barred = new Set(roots.flatMap((other) => population.subtree(other)));
    if (!root.excluded) return;
    if (barred.has(root))
      throw new Refusal(
        `Candidate ${root.number} descends from an excluded candidate. Undo that exclusion first.`,
        409,
      );
    this.history.event('include', { candidate: root.number });
    await this.#track(this.#champion.include(population.subtree(root).filter((each) => !barred.has(each))));
  }

  /** Starts nothing new, and gives calls in flight some time. A running search stays running, for the next start. */
  async close(graceMs: number): Promise<void> {
    this.#closing.abort(new Halted());
    this.#halt();
    const timer = setTimeout(() => this.#abort.abort(new Halted()), graceMs);
    await Promise.race([Promise.all(this.#work), delay(graceMs + TICK_MS, undefined, { ref: false })]);
    clearTimeout(timer);
    this.history.close();
  }

  /** A best that reaches the goal still gets the calls for its held-out score, unless the time is up. */
  get #owesHeldOut(): boolean {
    const { asking, problem } = this.inputs;
    const isUntested = problem.manifest.heldOut && this.history.row.best?.isUntested;
    return Boolean(asking && isUntested) && this.#uses.budget.limitOnCandidates() !== 'seconds';
  }

  get #isEnding(): boolean {
    const { status } = this.history.row;
    if (this.#closing.signal.aborted || status === 'paused') return false;
    return status !== 'running' || Boolean(this.#goal ?? this.#uses.budget.limitOnCalls());
  }

  get #signals(): Signals {
    return { withdraw: this.#withdraw.signal, abort: this.#abort.signal };
  }

  /** Looks for something to do, once the events of this turn are in. */
  #wake(): void {
    if (this.#isAwake) return;
    this.#isAwake = true;
    setImmediate(() => {
      this.#isAwake = false;
      try {
        if (this.#ticker) this.#advance();
      } catch (error) {
        this.#fail(error);
      }
    });
  }

  #advance(): void {
    const { history, budget, strategy } = this.#uses;
    budget.tick(history.outage === null);
    if (history.outage) return;
    this.#goal ??= goalReached(history, this.inputs.problem.manifest.direction);
    if (this.#goal && !this.#owesHeldOut) this.#withdraw.abort(new Halted());
    for (let started = 0; !this.#goal && !budget.limitOnCandidates() && this.#hasRoom(); started++) {
      if (started === STEPS_AT_ONCE) return this.#wake();
      const assignment = strategy.assign(!budget.limitOnCalls());
      if (!assignment) break;
      void this.#track(this.#runStep(assignment));
    }
    const { usage, budget: limits } = history.row;
    if (usage.seconds > (limits.seconds ?? Infinity) + OVERTIME_MS / 1000 && this.#work.size > 0) {
      // The calls end within a tick. An evaluation cannot be cut short, and is recorded when it comes.
      if (!this.#abort.signal.aborted) return this.#abort.abort(new Halted());
      if (this.#proposing.model > 0) return;
    } else if (this.#work.size > 0) return;
    const { status, reason, fault } = endOf(history, this.#goal, budget.limitOnCandidates() ?? budget.limitOnCalls());
    this.#end(status, reason, fault);
  }

  #hasRoom(): boolean {
    const { row, population } = this.history;
    const { concurrency } = row;
    // One step at a time makes a search repeatable. The first step waits for all the seeds, which come first.
    const [oldest] = population.pending;
    if ((concurrency === 1 && this.#work.size > 0) || oldest?.operator === 'seed' || !population.best) return false;
    // Near the end of the budget it goes one step at a time, or many would be paid for and none scored.
    const { budget, evaluations } = this.#uses;
    if (evaluations.usual && this.#work.size > 0 && !budget.affords(evaluations.usual, this.#steps.size + 2))
      return false;
    const backlog = Math.max(concurrency, 2 * this.inputs.scorer.capacity);
    return (
      this.#proposing.model < concurrency &&
      this.#proposing.modelFree + population.pending.size < backlog &&
      this.#work.size < concurrency + backlog + UNWRITTEN_STEPS
    );
  }

  async #runStep(assignment: Assignment): Promise<void> {
    const { operator, samples } = assignment;
    const [kind, size] = operator.usesModel ? (['model', samples] as const) : (['modelFree', 1] as const);
    const step = await this.#inFlight(assignment, async (step) => {
      this.#proposing[kind] += size;
      let scoring: Promise<void> | undefined;
      try {
        await this.#loop.propose(step);
        scoring = this.#loop.score(step);
        const callMs = 1000 * (step.candidates[0]?.cost.call ?? 0);
        if (callMs > SLOW_CALL_MS) await Promise.race([scoring, delay(callMs / 10, undefined, { ref: false })]);
      } finally {
        this.#proposing[kind] -= size;
        this.#wake();
      }
      await scoring;
    });
    if (step.candidates.length === 0 && !step.withdraw.aborted) this.#pauseFor(this.#streaks.afterStep(true));
    await this.history.commit();
  }

  /** Sees to the pending candidates that are in no step: those that a person gave, or a crash or a fault left behind. */
  async #scorePending(): Promise<void> {
    const { history, strategy } = this.#uses;
    const attended = new Set([...this.#steps].flatMap(({ candidates }) => candidates));
    const left = [...history.population.pending].filter((candidate) => !attended.has(candidate));
    await allFinished(
      [...new Set(left.map(({ step }) => step))].map((number) => {
        const candidates = left.filter(({ step }) => step === number);
        return this.#inFlight(strategy.reassign(candidates), async (step) => {
          await step.adopt(candidates);
          await this.#loop.score(step);
        });
      }),
    );
  }

  async #inFlight(assignment: Assignment, work: (step: Step) => Promise<void>): Promise<Step> {
    const step = new Step(assignment, this.#uses, this.#signals);
    this.#steps.add(step);
    try {
      await work(step);
      return step;
    } finally {
      this.#steps.delete(step);
      this.strategy.finish(assignment, step);
    }
  }

  /** Never rejects: a fault of the system pauses the search, and leaves its candidates pending for the resume. */
  #track(work: Promise<unknown>): Promise<void> {
    const tracked = unlessHalted(work)
      .catch((error: unknown) => this.#fail(error))
      .then(() => {
        this.#work.delete(tracked);
        this.#updateBusy();
        this.#wake();
      });
    this.#work.add(tracked);
    this.#updateBusy();
    return tracked;
  }

  #updateBusy(): void {
    const { row, population } = this.history;
    // Candidates that wait for a model's answers get them only once the search runs again.
    const canScore = !this.inputs.asking || row.status === 'running';
    const busy = this.#work.size > 0 || (canScore && population.pending.size > 0);
    if (busy !== this.history.row.busy) this.history.set({ busy });
    if (this.isIdle) this.emit('idle');
  }

  #fail(error: unknown): void {
    if (this.#closing.signal.aborted) return;
    const reason = `Ramify could not do its work: ${messageOf(error)}`;
    if (this.history.row.status === 'running') this.#pauseFor(`${reason} Resume the search to try again.`);
    else this.history.warn(reason);
  }

  #pauseFor(fault: string | undefined): void {
    if (fault && this.history.row.status === 'running') this.#end('paused', fault, true);
  }

  #expect(action: string, ...statuses: SearchStatus[]): void {
    const { status } = this.history.row;
    if (!statuses.includes(status))
      throw new Refusal(`The search is ${status}, so it cannot be ${action}. Fork it to go on from its best.`, 409);
  }

  #begin(): void {
    const { budget, calls } = this.#uses;
    if (this.#withdraw.signal.aborted) this.#withdraw = controller();
    if (this.#abort.signal.aborted) this.#abort = controller();
    this.#goal = undefined;
    this.#streaks = new Streaks();
    calls.reopen();
    budget.reopen();
    budget.tick(true);
    this.#ticker ??= setInterval(() => {
      this.history.set();
      this.#wake();
    }, TICK_MS);
  }

  #halt(): void {
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    this.#uses.budget.tick(false);
    this.#withdraw.abort(new Halted());
  }

  #end(status: SearchStatus, reason: string | null, fault = false): void {
    this.#halt();
    this.history.setStatus(status, reason, fault);
    this.#updateBusy();
  }
}
