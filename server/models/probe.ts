import { clip } from '../../worker/text.ts';
import { CUT_OFF } from './flaws.ts';
import type { Completion, Model, Usage } from './model.ts';

export interface Probe {
  name: string;
  ok: boolean;
  detail: string;
  milliseconds: number;
  usage: Usage;
}

/** Tokens allowed for the answer. */
const ROOM = 16;

/** Makes one tiny call and says what is wrong, if anything is. A request that only teaches the client is repeated. */
export async function probeModel(model: Model, seconds = 120): Promise<Probe> {
  const abort = AbortSignal.timeout(seconds * 1000);
  const started = performance.now();
  let completion: Completion;
  do {
    completion = await model.complete({
      messages: [
        { role: 'system', parts: ['This is a connection test.'] },
        { role: 'user', parts: ['Reply with the word "ready".'] },
      ],
      search: 'probe',
      maxOutputTokens: Math.min((model.minOutputTokens ?? 0) + ROOM, model.maxOutputTokens ?? Infinity),
      withdraw: abort,
      abort,
    });
  } while ('fault' in completion && completion.fault.adapted);

  const { usage, warning } = completion;
  const probe = { name: model.name, milliseconds: Math.round(performance.now() - started), usage };
  if ('fault' in completion) {
    const silence = `No answer came in ${seconds} s. Check that the server has loaded the model and is not busy.`;
    return { ...probe, ok: false, detail: completion.fault.kind === 'withdrawn' ? silence : completion.fault.message };
  }
  const { text, flaw } = completion.reply;
  // A model that reasons spends so small a cap before it answers, which shows just as well that it works.
  const ranOut = flaw?.startsWith(CUT_OFF);
  if (flaw && !ranOut) return { ...probe, ok: false, detail: `${flaw}.` };
  const remarks = [
    ranOut
      ? 'It answered, and used up the small cap of this test.'
      : `It answered ${JSON.stringify(clip(text.trim(), 60))}.`,
    warning,
    usage.estimated && 'It reports no usage, so tokens are estimated.',
    model.price(1, 1) === null && 'It has no prices, so it cannot run under a dollar budget.',
  ];
  return { ...probe, ok: true, detail: remarks.filter(Boolean).join(' ') };
}
