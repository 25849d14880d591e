import type { Draft } from './dialect.ts';

export const CUT_OFF = 'The reply was cut off';
const ADVICE = '; raise maxOutputTokens';

/** A flaw as the model is told it: the advice is for the operator. */
export const withoutAdvice = (flaw: string): string => flaw.replace(ADVICE, '');

/** Why a finished reply cannot be used, if it cannot. Finish reasons that we do not know count as a plain stop. */
export function flawOf({ finish = '', text, reasoning, refusal }: Draft, cap: number): string | null {
  if (finish === 'oversize') return 'The reply was too long to keep';
  if (refusal || finish === 'refusal') return 'The model refused';
  if (/^(content_filter|safety|recitation|prohibited_content)/i.test(finish))
    return "The provider's content filter stopped the reply";
  const isEmpty = text.trim() === '';
  if (/^(length|model_length|max_tokens|model_context_window_exceeded)$/i.test(finish)) {
    const limit = cap < Infinity ? `its cap of ${cap} tokens` : "the server's limit";
    return `${CUT_OFF} at ${limit}${isEmpty ? ', before the reasoning ended' : ''}${ADVICE}`;
  }
  if (!isEmpty) return null;
  if (/^(tool_calls|function_call)$/.test(finish)) return 'The model called a tool and gave no answer';
  return reasoning ? 'The reply held reasoning but no answer' : 'The reply was empty';
}
