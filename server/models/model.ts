/** A language model as the rest of Ramify sees it, whatever stands behind it. */
import type { Allowance, Progress, Turn, Workbench } from './turn.ts';

export interface Message {
  role: 'system' | 'user' | 'assistant';
  /** Joined with blank lines to make the text. Parts are stored by hash, since most of them repeat. */
  parts: string[];
}

export function textOf(message: Message): string {
  return message.parts.join('\n\n');
}

export interface Request {
  /** Stable text comes first: the first message is the same for every call of one kind in a search. */
  messages: Message[];
  /** The search that asks. */
  search: string;
  problem?: string;
  /** Set when a budget needs a cap on the reply; never above the model's own. */
  maxOutputTokens?: number;
  /** A strategy's wish. Sent unless the model's settings forbid that, or its server has refused one. */
  temperature?: number;
  /** For an agent that is to write a child. Without one, it answers in prose and has no tools. */
  workbench?: Workbench;
  allowance?: Allowance;
  /** Hears of an agent's turn while it lasts. */
  onProgress?(progress: Progress): void;
  /** Withdraws a request that has cost nothing yet. */
  withdraw: AbortSignal;
  /** Abandons the request, even if it is being paid for. */
  abort: AbortSignal;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Null when the model has no price and its provider reports none. */
  usd: number | null;
  /** The provider did not report the usage, so these figures are ours. */
  estimated: boolean;
}

export interface Reply {
  /** The answer, as the provider sent it. */
  text: string;
  /** Reasoning that the provider sent apart from the answer. */
  reasoning: string | null;
  /** Why the text cannot be used whatever it holds: it was cut off, filtered or refused. */
  flaw: string | null;
}

export interface Fault {
  /**
   * `busy`: rate limited; the endpoint now backs off. `transient`: worth another try. `overflow`: the prompt is too
   * long. `blocked`: no call will work until a person fixes something. `withdrawn`: we ended the request ourselves.
   */
  kind: 'busy' | 'transient' | 'overflow' | 'blocked' | 'withdrawn';
  /** Names the cause and what to do. Never holds a key. */
  message: string;
  /** The server turned down a field that the client has now dropped or renamed, so the next try should pass. */
  adapted?: true;
}

export type Completion = ({ reply: Reply } | { fault: Fault }) & {
  usage: Usage;
  /** Something that the operator should know, such as a prompt that the server seems to have cut. */
  warning?: string;
  turn?: Turn;
};

export interface Model {
  readonly name: string;
  /** Its share of the calls before any evidence is in. */
  readonly weight: number;
  /** Present for a coding agent, with the evaluations that one of its turns may ask for. */
  readonly agent?: { evaluations: number };
  readonly contextTokens: number | undefined;
  readonly maxOutputTokens: number | undefined;
  /** A lower cap would be refused, as one that leaves no room after a fixed allowance for thinking is. */
  readonly minOutputTokens?: number;
  /** The most that a call of this size can cost in dollars, or null where the model has no price. */
  price(inputTokens: number, outputTokens: number): number | null;
  /**
   * Waits until the endpoint is not backing off and one of the model's slots, which all searches share, is free.
   * Resolves to the function that gives the slot back. Rejects only when `signal` aborts.
   * Searches that give their id take turns.
   */
  acquire(signal: AbortSignal, search?: string): Promise<() => void>;
  /** Makes exactly one request, so that the caller can account for each. Never rejects. */
  complete(request: Request): Promise<Completion>;
}

/** Turns text into a vector, for telling near-duplicates apart. */
export interface Embedder {
  readonly name: string;
  price(inputTokens: number): number | null;
  embed(text: string, abort: AbortSignal): Promise<({ vector: number[] } | { fault: Fault }) & { usage: Usage }>;
}
