/** An evaluator's calls outside any search: for a check, or to score one program. */
import { Slots } from '../../../worker/slots.ts';
import { Refusal } from '../../errors.ts';
import type { Completion, Message, Model } from '../../models/model.ts';
import { tokenCeiling } from '../../models/tokens.ts';
import type { Send } from './asking.ts';

const CONCURRENCY = 4;
/** Someone is waiting, so it gives up sooner than a search. */
const TRIES = 3;

/** Sets aside the most that a call can cost, or refuses. Resolves to the function that books what it did cost. */
export type Payer = (most: number | null) => Promise<(usd: number | null) => Promise<void>>;

/** Once one call has failed for good, it starts no other. */
export function sendDirectly(payer: Payer | undefined, signal: AbortSignal = new AbortController().signal): Send {
  const [slots, failure] = [new Slots(CONCURRENCY), new AbortController()];
  const withdraw = AbortSignal.any([signal, failure.signal]);

  async function complete(model: Model, messages: Message[]): Promise<Completion> {
    const release = await model.acquire(withdraw);
    try {
      const book = await payer?.(model.price(tokenCeiling(messages), model.maxOutputTokens ?? 0));
      const completion = await model.complete({ messages, search: 'check', withdraw, abort: signal });
      await book?.(completion.usage.usd);
      return completion;
    } finally {
      release();
    }
  }

  const send: Send = async (model, messages) => {
    for (let tries = 0; ;) {
      withdraw.throwIfAborted();
      const completion = await complete(model, messages);
      if ('reply' in completion) return completion;
      const { kind, message, adapted } = completion.fault;
      if (adapted || (kind !== 'blocked' && ++tries < TRIES)) continue;
      failure.abort(new Refusal(`The evaluator got no answer from "${model.name}". ${message}`, 503));
    }
  };
  return (model, messages) => slots.hold({ signal: withdraw }, () => send(model, messages));
}
