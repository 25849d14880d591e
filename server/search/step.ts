import { ARTIFACT_FILE, type Program, type Result } from '../../worker/job.ts';
import { clip } from '../../worker/text.ts';
import type { Model } from '../models/model.ts';
import { sourcesOf, withFile } from '../programs/program.ts';
import { readReply } from '../programs/replies/read.ts';
import { stripReasoning } from '../programs/replies/reasoning.ts';
import type { Random } from '../random.ts';
import type { Block } from '../store/values.ts';
import type { Assignment } from './breeder.ts';
import type { Answer } from './caller.ts';
import type { Candidate } from './candidate.ts';
import { allFinished, Halted } from './halted.ts';
import type { Island } from './island.ts';
import { addDollars } from './ledger.ts';
import type { Note } from './notes.ts';
import type { Child, World } from './parts.ts';
import type { Prompt, Section } from './prompt/build.ts';
import { blockSection, candidateSection, systemText, warmStartSection } from './prompt/sections.ts';
import type { View } from './prompt/templates.ts';
import type { Draft } from './recorder.ts';
import type { Workshop } from './workshop.ts';

/** A request for children from the model. */
export interface Order {
  /** What to do. It follows the parents. */
  instruction: string;
  /** A model that keeps failing at edits is asked for a rewrite instead. */
  form: 'edit' | 'rewrite';
  /** Shown just before the parents. */
  context?: Section[];
  /** Whose program the reply changes; the first parent by default. */
  base?: Candidate;
  /** Ask for this evolve block alone. */
  block?: Block;
  /** Recorded in place of what the reply says about itself. */
  idea?: string;
  /** All that the step has left, by default. */
  samples?: number;
  temperature?: number;
}

/** One turn of the loop: what it was assigned, the tools that its parts work with, and the children that it has made. */
export class Step {
  readonly world: World;
  readonly island: Island;
  parents: Candidate[];
  inspirations: Candidate[];
  /** Every candidate made so far, repairs too. */
  readonly candidates: Candidate[] = [];
  /** Those that hold a program and wait for the gates. */
  readonly children: Child[] = [];
  /** The reply that each candidate came from. */
  readonly replies = new Map<Candidate, string>();
  /** How many more children the budget holds room for. */
  samples: number;
  /** Evaluations of programs that are no candidates. */
  trials = 0;
  /** What has been spent and not yet put down to a child. */
  cost: Candidate['cost'] = { tokens: 0, usd: 0, seconds: 0 };

  constructor(
    private readonly workshop: Workshop,
    readonly number: number,
    readonly assignment: Assignment,
    readonly random: Random,
    /** Aborts when the search wants no new work. */
    readonly withdraw: AbortSignal,
  ) {
    this.world = workshop.breeder.world;
    ({ island: this.island, parents: this.parents, inspirations: this.inspirations } = assignment);
    this.samples = workshop.ledger.holdCandidates(assignment.samples);
  }

  get parent(): Candidate {
    if (!this.parents[0]) throw new Error('Selection gave the step no parent');
    return this.parents[0];
  }

  /** The program that a child of this candidate starts from. Without one of its own, it is the one that it tried to change. */
  async programOf(candidate: Candidate): Promise<Program> {
    const { recorder, breeder } = this.workshop;
    const program = await recorder.program(candidate.program ?? candidate.base ?? '');
    const artifact = breeder.settings.warmStart ? ((await this.resultOf(candidate))?.artifact ?? null) : null;
    return artifact === null ? program : withFile(program, ARTIFACT_FILE, JSON.stringify(artifact));
  }

  /** Its evaluation on the train split. */
  async resultOf({ evaluation }: Candidate): Promise<Result | undefined> {
    return evaluation ? this.workshop.recorder.result(evaluation) : undefined;
  }

  render(template: string, view: View = {}): string {
    return this.workshop.templates.render(template, view);
  }

  /** A candidate as a model sees it: how it did, and its program. */
  async show(candidate: Candidate, heading: string): Promise<Section> {
    const program = await this.programOf(candidate);
    // A reply that held no program is shown as the program that it was meant to change.
    const author =
      candidate.program === null
        ? this.world.population.ancestry(candidate, 12).findLast((each) => each.program !== null)
        : candidate;
    const result = await this.resultOf(author ?? candidate);
    return candidateSection(this.workshop.templates, this.world, {
      heading,
      candidate: author ?? candidate,
      program,
      result,
    });
  }

  /** The same, with what the memories have to say about it. */
  async annotated(candidate: Candidate, heading: string): Promise<Section> {
    const { memories } = this.workshop.breeder;
    const notes = await allFinished(memories.map(async (memory) => memory.annotate?.(candidate, this)));
    const section = await this.show(candidate, heading);
    return { ...section, parts: [...section.parts, ...notes.filter((text) => text !== undefined)] };
  }

  /** An auxiliary call, such as a plan or a diagnosis. Gives no text where the reply was cut off. */
  async ask(purpose: string, sections: Section[]): Promise<string> {
    const { reply } = await this.#call(purpose, {
      system: this.#system,
      sections: [...this.#guidance(), ...sections],
    });
    return reply.flaw ? '' : stripReasoning(reply.text).trim();
  }

  /** Has the model write children. Each is stored as soon as its reply is in. */
  async write(order: Order): Promise<void> {
    const form = order.form === 'edit' && this.workshop.edits.allowsEdit(this.#model.name) ? 'edit' : 'rewrite';
    const base = await this.programOf(order.base ?? this.parent);
    const prompt = await this.#prompt({ ...order, form }, base);
    const purpose = this.assignment.operator.name === 'edit' ? form : this.assignment.operator.name;
    const samples = Array.from({ length: Math.min(order.samples ?? Infinity, this.samples) });
    await allFinished(
      samples.map(async () =>
        this.#read(await this.#call(purpose, prompt, order.temperature), { ...order, form }, base),
      ),
    );
  }

  /** Adds a child that was made without a model. */
  offer(program: Program, idea: string): void {
    this.#admit({ operator: this.assignment.operator.name, program, idea });
  }

  /** The fitness of a program that is no candidate. It counts as an evaluation. */
  async measure(program: Program): Promise<number | null> {
    this.withdraw.throwIfAborted();
    const fitness = await this.workshop.examiner.try(program, this, this.withdraw);
    this.trials += 1;
    this.workshop.breeder.observeTrial();
    return fitness;
  }

  get canEmbed(): boolean {
    return this.workshop.catalog.embedder !== undefined;
  }

  /** Undefined where the operator has configured no embeddings. */
  async embed(text: string): Promise<number[] | undefined> {
    const { caller, catalog } = this.workshop;
    return (
      catalog.embedder &&
      caller.embed(catalog.embedder, text, { operator: this.assignment.operator.name, withdraw: this.withdraw })
    );
  }

  get canResearch(): boolean {
    return this.workshop.catalog.research !== undefined;
  }

  /** Asks the operator's search endpoint, if there is one. Its failure is a warning, and finds nothing. */
  async research(query: string): Promise<{ title: string; source: string; text: string }[]> {
    try {
      return (await this.workshop.catalog.research?.(query, this.withdraw)) ?? [];
    } catch (error) {
      this.withdraw.throwIfAborted();
      this.workshop.recorder.warn(`The search endpoint failed: ${String(error)}`);
      return [];
    }
  }

  note(note: Pick<Note, 'kind' | 'text'> & Partial<Pick<Note, 'candidate' | 'data'>>): Note {
    return this.workshop.recorder.note(note);
  }

  /** The latest notes of a kind from other searches. None in a comparison, whose searches must be independent. */
  notesElsewhere(kind: string, limit: number): Promise<{ note: Note; problem: string }[]> {
    const { store, recorder } = this.workshop;
    if (recorder.row.comparison !== null) return Promise.resolve([]);
    return store.journal.patiently(() => store.history.notesElsewhere(recorder.row.id, kind, limit));
  }

  get #system(): string {
    return systemText(this.workshop.templates, this.world.problem, this.workshop.breeder.settings.warmStart);
  }

  get #model(): Model {
    if (!this.assignment.model) throw new Error('The step needs a model, and its search has none');
    return this.assignment.model;
  }

  async #call(purpose: string, prompt: Prompt, temperature = this.assignment.temperature): Promise<Answer> {
    const { withdraw, assignment } = this;
    const answer = await this.workshop.caller.ask({
      model: this.#model,
      prompt,
      operator: assignment.operator.name,
      purpose,
      temperature,
      withdraw,
    });
    const { inputTokens, outputTokens, usd, milliseconds } = answer.call;
    this.cost.tokens += inputTokens + outputTokens;
    this.cost.usd = addDollars(this.cost.usd, usd);
    this.cost.seconds += milliseconds / 1000;
    return answer;
  }

  /** What changes least comes first, so that providers can cache it; what matters least is dropped first. */
  async #prompt(
    { instruction, form, context = [], base = this.parent, block }: Order,
    program: Program,
  ): Promise<Prompt> {
    const { templates, breeder } = this.workshop;
    const recalled = await allFinished(breeder.memories.map(async (memory) => memory.recall?.(this)));
    const inspirations = await allFinished(
      this.inspirations.map((other) => this.annotated(other, 'Another program, for ideas')),
    );
    const others = this.parents.filter((other) => other !== base && other.program !== null);
    const parents = await allFinished([
      ...others.map((other) => this.annotated(other, 'Another parent')),
      this.annotated(base, 'The current program'),
    ]);
    const hasSeveralFiles = sourcesOf(program).length > 1;
    const optional = [...inspirations, ...recalled.filter((section) => section !== undefined)];
    return {
      system: this.#system,
      sections: [
        ...this.#guidance(),
        ...optional.map((section) => ({ ...section, optional: true })),
        ...context,
        ...parents,
        warmStartSection(templates, program),
        blockSection(templates, program, block),
        { parts: [instruction, this.render(block ? 'form-block' : `form-${form}`, { hasSeveralFiles })] },
      ],
    };
  }

  #guidance(): Section[] {
    const { guidance } = this.workshop.recorder.row;
    return guidance ? [{ parts: [this.render('guidance', { guidance })] }] : [];
  }

  #read({ call, reply }: Answer, { form, block, idea }: Order, base: Program): void {
    const { recorder, edits } = this.workshop;
    const { enforceBlocks } = this.world.problem.manifest;
    const reading = reply.flaw
      ? { unusable: reply.flaw, idea: null }
      : readReply(reply.text, base, { enforceBlocks, block });
    const program = 'program' in reading ? reading.program : undefined;
    const draft = { operator: call.purpose, model: call.model, call: call.number, program, base, block };
    const candidate = this.#admit({ ...draft, idea: idea ? clip(idea, 2000) : reading.idea });
    this.replies.set(candidate, reply.flaw ? '' : stripReasoning(reply.text));
    recorder.updateCall(Object.assign(call, { candidate: candidate.number }));
    if (form === 'edit' && !reply.flaw) edits.note(call.model, !program);
    if ('unusable' in reading) this.workshop.settle(candidate, { status: 'unusable', error: reading.unusable });
  }

  #admit(draft: Draft): Candidate {
    if (this.samples < 1) throw new Halted();
    this.samples -= 1;
    this.workshop.ledger.spendCandidate();
    const [parents, inspirations] = [this.parents, this.inspirations].map((some) => some.map(({ number }) => number));
    const candidate = this.workshop.recorder.admit({
      ...draft,
      step: this.number,
      island: this.island.index,
      parents,
      inspirations,
      cost: this.cost,
    });
    this.cost = { tokens: 0, usd: 0, seconds: 0 };
    this.candidates.push(candidate);
    if (draft.program) this.children.push({ candidate, program: draft.program });
    return candidate;
  }
}
