import type { Message } from './model.ts';

/** What each kind of text costs, in tokens. Tokenizers cut text at much the same places, so a census of it goes far. */
interface Rates {
  /** A run of letters; a capital after a small letter starts a new one. */
  word: number;
  small: number;
  capital: number;
  digit: number;
  /** Punctuation, line ends and tabs. */
  mark: number;
  /** A space that does not lead a word. */
  space: number;
  /** A byte of UTF-8 outside ASCII. */
  byte: number;
}

const USUAL: Rates = { word: 0.75, small: 0.06, capital: 0.2, digit: 0.75, mark: 0.6, space: 0.15, byte: 0.3 };
/** Enough for random letters, and for tokenizers that spell out numbers and unknown scripts byte by byte. */
const WORST: Rates = { word: 0.28, small: 0.72, capital: 1, digit: 1, mark: 1, space: 1, byte: 1 };

/** Chat templates frame each message, and some add a preamble of their own. */
const TOKENS_PER_MESSAGE = 8;
const TOKENS_OF_PREAMBLE = 80;

const isSmall = (code: number): boolean => code >= 97 && code <= 122;
const isCapital = (code: number): boolean => code >= 65 && code <= 90;

function count(text: string, rates: Rates): number {
  let tokens = 0;
  let previous = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (isSmall(code) || isCapital(code)) {
      const continues = isCapital(previous) || (isSmall(previous) && isSmall(code));
      tokens += (isSmall(code) ? rates.small : rates.capital) + (continues ? 0 : rates.word);
      if (previous === 32) tokens -= rates.space;
    } else if (code === 32) tokens += rates.space;
    else if (code >= 48 && code <= 57) tokens += rates.digit;
    else if (code < 128) tokens += rates.mark;
    else tokens += rates.byte * (code < 0x800 ? 2 : 3);
    previous = code;
  }
  return Math.ceil(tokens);
}

/** A fair guess, for fitting prompts and for usage that a provider does not report. */
export function estimateTokens(text: string): number {
  return count(text, USUAL);
}

export function estimatePromptTokens(messages: Message[]): number {
  return countParts(messages, USUAL) + (TOKENS_PER_MESSAGE / 2) * messages.length;
}

/** More tokens than a usual tokenizer makes of this prompt. A budget reserves this many. */
export function tokenCeiling(messages: Message[]): number {
  return countParts(messages, WORST) + TOKENS_PER_MESSAGE * messages.length + TOKENS_OF_PREAMBLE;
}

function countParts(messages: Message[], rates: Rates): number {
  const blankLine = count('\n\n', rates);
  return messages.flatMap(({ parts }) => parts).reduce((sum, part) => sum + count(part, rates) + blankLine, 0);
}
