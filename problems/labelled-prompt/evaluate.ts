import type { Context, Text, Verdict } from 'ramify/evaluator';
import { labelsOf, readExamples } from './examples.ts';

interface Params {
  target: string | null;
  examples: number;
}

/** Lower case, with a space on each side of every word. */
function wordsOf(text: string): string {
  return ` ${(text.toLowerCase().match(/(?:(?<!\w)-)?\d+(?:\.\d+)?|[\p{L}\p{M}]+|[\p{S}#]/gu) ?? []).join(' ')} `;
}

/** Only the first label counts, so that naming them all gains nothing. A free answer must match as a whole. */
function isRight(answer: string, label: string, labels: string[]): boolean {
  const words = wordsOf(answer);
  if (labels.length === 0) return words === wordsOf(label);
  const placeOf = (each: string): number => words.indexOf(wordsOf(each));
  const named = labels.filter((each) => placeOf(each) >= 0).map(wordsOf);
  return named.sort((a, b) => words.indexOf(a) - words.indexOf(b) || b.length - a.length)[0] === wordsOf(label);
}

/** Wilson's 95% interval of a share. */
function intervalOf(share: number, count: number): [number, number] {
  const k = 1.96 ** 2 / count;
  const reach = Math.sqrt(k * share * (1 - share) + k ** 2 / 4);
  return [(share + k / 2 - reach) / (1 + k), (share + k / 2 + reach) / (1 + k)];
}

export async function evaluate(program: Text, context: Context<Text, Params>): Promise<Verdict> {
  const all = readExamples(context.data, context.params.target);
  const labels = labelsOf(all);
  const examples = all
    .filter((_, index) => index % 2 === Number(context.split === 'test'))
    .slice(0, context.params.examples)
    .filter(({ name }) => context.cases?.includes(name) ?? true);

  const marked = await Promise.all(
    examples.map(async (example) => {
      const values = { '{input}': example.input, '{labels}': labels.join(', ') || 'any short answer' };
      const prompt = program.text
        .trim()
        .replace(/\{input\}|\{labels\}/g, (name) => values[name as keyof typeof values]);
      const answer = await context.ask(prompt);
      const report = `Input: ${example.input}\nAnswer: ${answer}\nRight label: ${example.label}`;
      return { name: example.name, report, right: isRight(answer, example.label, labels) };
    }),
  );
  const wrong = marked.filter(({ right }) => !right);
  const score = (marked.length - wrong.length) / marked.length;
  const shown = wrong.slice(0, 3).map(({ report }) => report.slice(0, 1000));
  return {
    score,
    interval: intervalOf(score, marked.length),
    cases: Object.fromEntries(marked.map(({ name, right }) => [name, Number(right)])),
    caseFeedback: Object.fromEntries(wrong.map(({ name, report }) => [name, report])),
    feedback: [`${wrong.length} of ${marked.length} answers are wrong.`, ...shown].join('\n\n'),
  };
}
