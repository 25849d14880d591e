import { setMaxListeners } from 'node:events';
import { z } from 'zod';
import { Slots } from '../../worker/slots.ts';
import { clip } from '../../worker/text.ts';
import { chat } from './chat.ts';
import { type Complaint, readComplaint } from './complaint.ts';
import type { ModelSettings } from './config.ts';
import { type Dialect, Draft, type Wording } from './dialect.ts';
import type { Endpoint } from './endpoint.ts';
import { diagnose, diagnoseComplaint, type Diagnosis, faultOf, meansCutOff } from './faults.ts';
import { flawOf } from './flaws.ts';
import { pricesOf } from './listing.ts';
import type { Completion, Fault, Model, Reply, Request, Usage } from './model.ts';
import { Prefixes } from './prefixes.ts';
import { providerAt } from './providers.ts';
import { receive, REPLY_LIMIT } from './receive.ts';
import { responses } from './responses.ts';
import { estimatePromptTokens, estimateTokens } from './tokens.ts';
import { highestCostOf, noUsage, usageOf } from './usage.ts';
import { Watchdog } from './watchdog.ts';

/** How long a finished reply waits for its usage, and then for the server to close the stream. */
const USAGE_SECONDS = 15;
const CLOSE_SECONDS = 0.5;

/** Finish reasons that blame the server and not the model, so that another try may do better. */
const SERVER_FAILURE = /^(error|abort|aborted|insufficient_system_resource)$/i;

/** The Responses API takes no lower one. */
const LEAST_CAP = 16;
/** A budget's cap that the server refuses is halved, but not from below this. */
const LEAST_HALVED_CAP = 4096;

const CAP_TOO_HIGH =
  /max_?(completion_?|output_?|new_?)?tokens[^]*\d{4}|\d{4}[^]*max_?(completion_?|output_?|new_?)?tokens/i;

/** As Anthropic and OpenRouter name it. */
const thinkingAllowance = z.union([
  z.object({ thinking: z.object({ budget_tokens: z.number() }) }).transform(({ thinking }) => thinking.budget_tokens),
  z.object({ reasoning: z.object({ max_tokens: z.number() }) }).transform(({ reasoning }) => reasoning.max_tokens),
]);

/** A model behind an OpenAI-compatible endpoint. */
export class ModelClient implements Model {
  readonly name: string;
  readonly weight: number;
  readonly contextTokens: number | undefined;
  readonly maxOutputTokens: number | undefined;
  readonly minOutputTokens: number;
  readonly #settings: ModelSettings;
  readonly #endpoint: Endpoint;
  readonly #dialect: Dialect;
  readonly #slots: Slots;
  readonly #prefixes = new Prefixes();
  /** Changes when the server turns down a field that was our choice and not the operator's. */
  readonly #wording: Omit<Wording, 'cap' | 'temperature' | 'stableParts'>;
  /** The highest cap that the server has not refused. Few say beforehand how long a reply may be. */
  #highestCap = Infinity;
  #refusesTemperature = false;

  constructor(settings: ModelSettings, endpoint: Endpoint) {
    const { stream, promptCache, capField = 'max_tokens' } = settings;
    this.name = settings.name;
    this.weight = settings.weight;
    this.contextTokens = settings.contextTokens;
    this.maxOutputTokens = settings.maxOutputTokens;
    this.minOutputTokens = LEAST_CAP + (thinkingAllowance.safeParse(settings.parameters).data ?? 0);
    this.#settings = settings;
    this.#endpoint = endpoint;
    this.#dialect = settings.api === 'chat' ? chat : responses;
    this.#slots = new Slots(settings.concurrency ?? Infinity);
    this.#wording = { stream, promptCache, capField, asksForUsage: true };
  }

  price(inputTokens: number, outputTokens: number): number | null {
    return highestCostOf(pricesOf(this.#settings, inputTokens), inputTokens, outputTokens);
  }

  async acquire(signal: AbortSignal, search?: string): Promise<() => void> {
    setMaxListeners(0, signal);
    const release = await this.#slots.acquire({ signal, lane: search });
    try {
      // After the slot, since a back-off may begin while we wait for one.
      await this.#endpoint.backoff.wait(signal);
      return release;
    } catch (error) {
      release();
      throw error;
    }
  }

  async complete(request: Request): Promise<Completion> {
    if (request.withdraw.aborted || request.abort.aborted) {
      const message = 'The call was withdrawn before it was sent.';
      return { fault: { kind: 'withdrawn', message }, usage: noUsage(pricesOf(this.#settings)) };
    }
    const asked = request.maxOutputTokens && Math.min(request.maxOutputTokens, this.#highestCap);
    const cap = Math.min(asked ?? Infinity, this.maxOutputTokens ?? Infinity);
    const temperature = this.#settings.varyTemperature && !this.#refusesTemperature ? request.temperature : undefined;
    const stableParts = this.#settings.promptCache ? this.#prefixes.shared(request.messages) : 0;
    const wording = { ...this.#wording, cap: cap < Infinity ? cap : undefined, temperature, stableParts };
    const draft = new Draft();
    const sentAt = performance.now();
    let diagnosis = await this.#exchange(this.#bodyOf(request, wording), request.abort, draft);
    if (diagnosis && meansCutOff(diagnosis)) [diagnosis, draft.finish] = [undefined, 'length'];
    const isFree = diagnosis?.isFree && draft.size === 0 && !draft.usage;
    const usage = isFree ? noUsage(pricesOf(this.#settings)) : this.#usageOf(request, draft, cap);
    if (diagnosis) return { ...this.#react(diagnosis, wording, sentAt), usage };

    this.#endpoint.backoff.succeed();
    const warning = this.#warningOf(request, usage, cap) ?? this.#temperatureWarning(request);
    return { reply: this.#replyOf(draft, cap), usage, ...(warning && { warning }) };
  }

  #bodyOf({ messages, search }: Request, wording: Wording): object {
    const { model, parameters, promptCache } = this.#settings;
    return {
      model,
      ...this.#dialect.body(messages, wording),
      stream: wording.stream || undefined,
      prompt_cache_key: promptCache === 'key' || promptCache === 'breakpoint' ? search : undefined,
      prompt_cache_options: promptCache === 'breakpoint' ? { mode: 'explicit' } : undefined,
      ...parameters,
      ...(wording.temperature !== undefined && { temperature: wording.temperature }),
    };
  }

  /** Fills the draft, and resolves to what went wrong, if anything did. */
  async #exchange(body: object, abort: AbortSignal, draft: Draft): Promise<Diagnosis | undefined> {
    const { firstTokenSeconds, stallSeconds, timeoutSeconds } = this.#settings;
    const { address } = this.#endpoint;
    const watchdog = new Watchdog(abort, timeoutSeconds);
    const listen = (isDone: boolean): void => {
      if (isDone) watchdog.expect('the end', CLOSE_SECONDS);
      else if (draft.finish) watchdog.expect('the usage', Math.min(USAGE_SECONDS, stallSeconds));
      else if (draft.size > 0) watchdog.expect('stallSeconds', stallSeconds);
      else watchdog.expect('firstTokenSeconds', firstTokenSeconds);
    };
    try {
      listen(false);
      await receive(await this.#endpoint.post(this.#dialect.path, body, watchdog.signal), this.#dialect, draft, listen);
    } catch (error) {
      // A reply that has finished is good, whatever becomes of the connection afterwards.
      if (!draft.finish && watchdog.expired?.setting !== 'the end') return diagnose(error, watchdog, address);
    } finally {
      watchdog.stop();
    }
    if (draft.error) return diagnoseComplaint(readComplaint(draft.error), address);
    if (draft.finish && !SERVER_FAILURE.test(draft.finish)) return undefined;
    return { kind: 'transient', cause: 'broke off its reply', quote: draft.finish, isFree: false };
  }

  #react(diagnosis: Diagnosis, sent: Wording, sentAt: number): { reply: Reply } | { fault: Fault } {
    const { address, backoff, network } = this.#endpoint;
    const word = (what: Diagnosis): Fault => faultOf(what, `Model "${this.name}" at ${address.url}`, network.redactor);
    // The same prompt would be refused again, and the next one may pass: the candidate is lost, not the search.
    if (diagnosis.blamesPrompt) return { reply: { text: '', reasoning: null, flaw: word(diagnosis).message } };
    if (diagnosis.complaint && this.#adapt(diagnosis.complaint, diagnosis.kind, sent)) {
      const fault = word({ ...diagnosis, kind: 'transient', advice: 'Further calls are worded to suit it.' });
      return { fault: { ...fault, adapted: true } };
    }
    if (diagnosis.kind === 'busy' || diagnosis.kind === 'transient')
      backoff.strike(sentAt, diagnosis.complaint?.waitMs);
    return { fault: word(diagnosis) };
  }

  /** Returns whether the next request will differ from the one that was refused. */
  #adapt({ status, param, message }: Complaint, kind: Diagnosis['kind'], sent: Wording): boolean {
    const said = param ?? message;
    const { cap = 0 } = sent;
    // Some servers count the cap towards the context, or towards a limit on the size of a request.
    const blamesCap = kind === 'overflow' || (kind === 'blocked' && CAP_TOO_HIGH.test(message));
    if (blamesCap && cap > LEAST_HALVED_CAP && this.maxOutputTokens === undefined) {
      this.#highestCap = Math.min(this.#highestCap, Math.floor(cap / 2));
      return true;
    }
    if (kind !== 'blocked' || (status !== 400 && status !== 422)) return false;
    if (sent.temperature !== undefined && /temperature/i.test(`${param} ${message}`)) {
      this.#refusesTemperature = true;
    } else if (sent.stream && sent.asksForUsage && /stream_options|include_usage/.test(said)) {
      this.#wording.asksForUsage = false;
    } else if (sent.stream && /\bstream(ing)?\b/i.test(said)) {
      this.#wording.stream = false;
    } else if (
      !this.#settings.capField &&
      sent.capField === 'max_tokens' &&
      /use .?max_completion_tokens/i.test(message)
    ) {
      this.#wording.capField = 'max_completion_tokens';
    } else return false;
    return true;
  }

  #usageOf({ messages }: Request, draft: Draft, cap: number): Usage {
    // Reasoning that is hidden still fills the cap.
    const filledCap = draft.finish === 'length' && cap < Infinity;
    const evidence = {
      reported: draft.usage,
      isFinal: draft.finish !== undefined && draft.finish !== 'oversize',
      estimateInput: () => estimatePromptTokens(messages),
      estimateOutput: () => (filledCap ? cap : Math.min(cap, estimateTokens(draft.output))),
    };
    return usageOf(evidence, pricesOf(this.#settings, draft.usage?.input || evidence.estimateInput()));
  }

  #replyOf(draft: Draft, cap: number): Reply {
    const { redactor } = this.#endpoint.network;
    const flaw = flawOf(draft, cap);
    return {
      text: clip(redactor.reply(draft.text), REPLY_LIMIT),
      reasoning: clip(redactor.reply(draft.reasoning), REPLY_LIMIT) || null,
      flaw: flaw && (draft.refusal ? `${flaw}: ${redactor.message(draft.refusal)}` : flaw),
    };
  }

  #temperatureWarning({ temperature }: Request): string | undefined {
    if (temperature === undefined || !this.#refusesTemperature) return undefined;
    return `Model "${this.name}" refused the strategy's temperature, so calls go without it. Set "varyTemperature: false" in ramify.yaml not to try it.`;
  }

  /** The wording holds no counts, so that a warning can be shown once. */
  #warningOf({ messages }: Request, usage: Usage, cap: number): string | undefined {
    if (usage.estimated) return undefined;
    if (usage.outputTokens > cap * 1.1 + 8) {
      return `Model "${this.name}" wrote more than its output cap, so a budget may be passed. Check its capField in ramify.yaml.`;
    }
    // Ollama cuts a long prompt to half its window, and says so only in its own log.
    const isHosted = providerAt(this.#endpoint.address.url)?.keyVariable !== undefined;
    if (!isHosted && usage.inputTokens >= 500 && usage.inputTokens < 0.6 * estimatePromptTokens(messages)) {
      return (
        `Model "${this.name}" counted far fewer tokens than the prompt holds, so its server seems to cut prompts. ` +
        'Set contextTokens in ramify.yaml to its real window; for Ollama, raise OLLAMA_CONTEXT_LENGTH.'
      );
    }
    return undefined;
  }
}
