import type { Program, Result } from '../../../worker/job.ts';
import { clip } from '../../../worker/text.ts';
import type { Catalog } from '../../models/catalog.ts';
import type { Model } from '../../models/model.ts';
import { withNote, type Changes } from '../../models/turn.ts';
import { sourcesOf, withArtifact } from '../../programs/program.ts';
import { programAfter, refusalOf, replyScope } from '../../problems/program.ts';
import { each } from '../../problems/repository.ts';
import { readReply } from '../../programs/replies/read.ts';
import { stripReasoning } from '../../programs/replies/reasoning.ts';
import type { Random } from '../../random.ts';
import type { Cost } from '../../store/values.ts';
import { allFinished, Halted } from '../halted.ts';
import { signed, type Candidate, type Child } from '../history/candidate.ts';
import type { History, Proposal } from '../history/history.ts';
import type { NewNote, Note } from '../history/notes.ts';
import { addDollars } from '../history/usage.ts';
import type { Section } from '../prompt/build.ts';
import { candidateSection, oneLine, taskSections } from '../prompt/sections.ts';
import type { Templates, View } from '../prompt/templates.ts';
import type { Island } from '../strategy/island.ts';
import type { Strategy } from '../strategy/strategy.ts';
import type { Assignment, Finding, SearchContext, StepContext, WriteRequest } from '../strategy/types.ts';
import type { BudgetTracker, Reservation } from './budget.ts';
import type { Evaluations } from './evaluate.ts';
import type { Answer, ModelCalls, Question, Signals } from './model-calls.ts';
import { workbenches } from './workbench.ts';

/** Of an agent's last message. */
const IDEA_CHARACTERS = 600;

export interface StepDependencies {
  history: History;
  strategy: Strategy;
  budget: BudgetTracker;
  calls: ModelCalls;
  evaluations: Evaluations;
  templates: Templates;
  /** The first message of every call. */
  system: string;
  catalog: Pick<Catalog, 'embedder' | 'research'>;
}

/** One turn of the loop, as its parts see it. `StepContext` says what each member is for. */
export class Step implements StepContext {
  readonly search: SearchContext;
  readonly island: Island;
  readonly operator: string;
  readonly random: Random;
  parents: Candidate[];
  inspirations: Candidate[];
  readonly candidates: Candidate[] = [];
  /** Those that hold a program. */
  readonly children: Child[] = [];
  /** Evaluations of programs that are no candidates. */
  trials = 0;
  /** What has been spent and not yet put down to a child. */
  cost: Cost = { tokens: 0, usd: 0, seconds: 0 };
  #reserved: Reservation | undefined;

  constructor(
    readonly assignment: Assignment,
    private readonly uses: StepDependencies,
    private readonly signals: Signals,
  ) {
    this.search = uses.strategy.search;
    this.operator = assignment.operator.name;
    ({ island: this.island, random: this.random, parents: this.parents, inspirations: this.inspirations } = assignment);
  }

  get parent(): Candidate {
    return this.parents[0] ?? this.search.population.get(0);
  }

  get number(): number {
    return this.assignment.step;
  }

  get samples(): number {
    return this.#reserved?.count ?? 0;
  }

  get withdraw(): AbortSignal {
    return this.signals.withdraw;
  }

  get canEmbed(): boolean {
    return this.uses.catalog.embedder !== undefined;
  }

  get canResearch(): boolean {
    return this.uses.catalog.research !== undefined;
  }

  /** Has the operator make as many children as the budget has room for. */
  async propose(): Promise<void> {
    this.#reserved = this.uses.budget.reserveCandidates(this.assignment.samples);
    try {
      if (this.samples > 0) await this.assignment.operator.propose(this);
    } finally {
      this.#reserved.release();
    }
  }

  /** Takes on pending candidates in place of proposing any. */
  async adopt(candidates: Candidate[]): Promise<void> {
    this.candidates.push(...candidates);
    for (const candidate of candidates)
      this.children.push({ candidate, program: await this.uses.history.programOf(candidate) });
  }

  async programOf(candidate: Candidate): Promise<Program> {
    const program = await this.uses.history.programOf(candidate);
    if (!this.uses.strategy.settings.warmStart) return program;
    return withArtifact(program, (await this.resultOf(candidate))?.artifact);
  }

  resultOf(candidate: Candidate): Promise<Result | undefined> {
    return this.uses.history.resultOf(candidate);
  }

  async replyOf(candidate: Candidate): Promise<string> {
    const call = await this.uses.history.callOf(candidate);
    return call?.reply && !call.error ? stripReasoning(call.reply) : '';
  }

  render(template: string, view: View = {}): string {
    return this.uses.templates.render(template, view);
  }

  async show(candidate: Candidate, heading: string): Promise<Section> {
    // A reply that held no program is shown as the program that it was meant to change.
    const { population, problem } = this.search;
    const author = population.recentLine(candidate).findLast(({ program }) => program) ?? candidate;
    const [program, result] = [await this.programOf(candidate), await this.resultOf(author)];
    const runs = population.runsTo(author);
    return candidateSection(this.uses.templates, problem, { heading, candidate: author, runs, program, result });
  }

  async annotated(candidate: Candidate, heading: string): Promise<Section> {
    const notes = await allFinished(this.uses.strategy.memories.map(async (each) => each.annotate?.(candidate, this)));
    const section = await this.show(candidate, heading);
    return { ...section, parts: [...section.parts, ...notes.filter((text) => text !== undefined)] };
  }

  async ask(purpose: string, sections: Section[]): Promise<string> {
    const { reply } = await this.#call(purpose, sections);
    return reply.flaw ? '' : stripReasoning(reply.text).trim();
  }

  async write(request: WriteRequest): Promise<void> {
    const { strategy, templates } = this.uses;
    const { population } = this.search;
    const { base = this.parent, context = [], block, temperature } = request;
    const form = request.form === 'edit' && strategy.allowsEdit(this.#model) ? 'edit' : 'rewrite';
    const program = await this.programOf(base);
    const recalled = await allFinished(strategy.memories.map(async (memory) => memory.recall?.(this)));
    const shown = (candidates: Candidate[], heading: string): Promise<Section[]> =>
      allFinished(candidates.map((candidate) => this.annotated(candidate, heading)));
    const inspirations = await shown(this.inspirations, 'Another program, for ideas');
    const mates = this.parents.filter((other) => other !== base && other.program !== null);
    const { agent } = this.#model;
    const editable = each(this.search.problem.manifest.repository?.edit ?? sourcesOf(program).map(([path]) => path));
    // What changes least comes first, so that providers can cache it; what matters least is dropped first.
    const sections = [
      ...[...inspirations, ...recalled].flatMap((section) => (section ? { ...section, optional: true } : [])),
      ...context,
      ...(await allFinished([shown(mates, 'Another parent'), shown([base], 'The current program')])).flat(),
      ...taskSections(templates, program, {
        instruction: request.instruction,
        form: agent ? { editable: editable.join(', '), ...agent } : form,
        block,
        reruns: 'rerun' in strategy.settings.operators,
      }),
    ];
    const purpose = this.operator === 'edit' ? form : this.operator;
    const samples = Array.from({ length: Math.min(request.samples ?? Infinity, this.samples) });
    const work = agent && (await this.#workOn(program, agent.evaluations));
    await allFinished(
      samples.map(async () => {
        const answer = await this.#call(purpose, sections, temperature, work);
        // While the model wrote, reruns may have taken the same code further.
        const run = population.latestRun(base);
        this.parents = this.parents.map((parent) => population.latestRun(parent));
        this.#read(answer, request, run === base ? program : await this.programOf(run));
      }),
    );
  }

  offer(program: Program, idea: string): void {
    this.#admit({ program, idea });
  }

  async measure(program: Program): Promise<number | null> {
    const { score } = await this.#trial(program);
    this.trials += 1;
    return score === null ? null : signed(score, this.search.problem.manifest.direction);
  }

  async sample(child: Child, cases: string[]): Promise<Result['cases']> {
    const reserved = this.uses.budget.reserveTrial();
    if (reserved.count === 0) throw new Halted();
    return this.uses.evaluations.sample(child, cases).finally(() => reserved.release());
  }

  async embed(text: string): Promise<number[] | undefined> {
    const { embedder } = this.uses.catalog;
    return embedder && this.uses.calls.embed(embedder, text, { ...this.signals, operator: this.operator });
  }

  async research(query: string): Promise<Finding[]> {
    try {
      return (await this.uses.catalog.research?.(query, this.withdraw)) ?? [];
    } catch (error) {
      this.withdraw.throwIfAborted();
      this.uses.history.warn(`The search endpoint failed: ${String(error)}`);
      return [];
    }
  }

  note(note: NewNote): Note {
    return this.uses.history.note(note);
  }

  notesElsewhere(kind: string, limit: number): Promise<{ note: Note; problem: string }[]> {
    return this.uses.history.notesElsewhere(kind, limit);
  }

  get #model(): Model {
    if (!this.assignment.model) throw new Error('The step needs a model, and its search has none');
    return this.assignment.model;
  }

  /** What all its children have in common. */
  get #lineage(): Proposal {
    const numbersOf = (candidates: Candidate[]): number[] => candidates.map(({ number }) => number);
    return {
      operator: this.operator,
      step: this.assignment.step,
      island: this.island.index,
      parents: numbersOf(this.parents),
      inspirations: numbersOf(this.inspirations),
    };
  }

  async #trial(program: Program): Promise<Result> {
    this.withdraw.throwIfAborted();
    const reserved = this.uses.budget.reserveTrial();
    if (reserved.count === 0) throw new Halted();
    return this.uses.evaluations.trial(program, this.cost, this.withdraw).finally(() => reserved.release());
  }

  async #workOn(base: Program, evaluations: number): Promise<Question['work']> {
    const { problem } = this.search;
    const trial = (program: Program): Promise<Result> => this.#trial(program);
    return {
      workbench: await workbenches(base, { ...this.uses, problem, evaluations, trial }),
      draft: (changes: Changes): Proposal | null => {
        const reading = programAfter(problem, base, changes);
        return 'program' in reading ? { ...this.#lineage, base, program: reading.program } : null;
      },
    };
  }

  async #call(
    purpose: string,
    sections: Section[],
    temperature = this.assignment.temperature,
    work?: Question['work'],
  ): Promise<Answer> {
    const { history, system, calls } = this.uses;
    const { guidance } = history.row;
    const prompt = {
      system,
      sections: guidance ? [{ parts: [this.render('guidance', { guidance })] }, ...sections] : sections,
    };
    const { operator, signals } = this;
    const answer = await calls.ask({ ...signals, model: this.#model, prompt, operator, purpose, temperature, work });
    const { inputTokens, outputTokens, usd, milliseconds } = answer.call;
    this.cost.tokens += inputTokens + outputTokens;
    this.cost.usd = addDollars(this.cost.usd, usd);
    this.cost.seconds += milliseconds / 1000;
    this.cost.call = milliseconds / 1000;
    return answer;
  }

  #read({ call, reply }: Answer, { block, idea }: WriteRequest, base: Program): void {
    const { history } = this.uses;
    const { problem } = this.search;
    const changed = call.turn && programAfter(problem, base, call.turn.changes);
    const reading = reply.flaw
      ? { unusable: reply.flaw, idea: null }
      : changed
        ? { ...changed, idea: oneLine(reply.text, IDEA_CHARACTERS) || null }
        : readReply(reply.text, base, { ...replyScope(problem), block });
    const refusal = changed ? refusalOf(changed) : undefined;
    const candidate = this.#admit({
      model: call.model,
      call: call.number,
      program: 'program' in reading ? reading.program : undefined,
      base,
      block: block ?? null,
      idea: idea ? clip(idea, 2000) : reading.idea,
    });
    history.updateCall(call, { candidate: candidate.number, turn: call.turn && withNote(call.turn, refusal) });
    if ('unusable' in reading)
      history.settle(candidate, { status: 'unusable', error: [reading.unusable, refusal ?? []].flat().join('\n') });
  }

  #admit(proposal: Omit<Proposal, 'operator'>): Candidate {
    if (this.samples < 1) throw new Halted();
    this.#reserved?.release(1);
    const candidate = this.uses.history.admit({ ...this.#lineage, cost: this.cost, ...proposal });
    this.cost = { tokens: 0, usd: 0, seconds: 0 };
    this.candidates.push(candidate);
    if (proposal.program) this.children.push({ candidate, program: proposal.program });
    return candidate;
  }
}
