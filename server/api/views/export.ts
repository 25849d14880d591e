import { stringify } from 'csv-stringify/sync';
import { gainOf, type Candidate } from '../../search/history/candidate.ts';
import type { HistoryStore } from '../../store/history.ts';
import { candidateDetail, candidateSummary } from './candidates.ts';

type Lines = (candidates: Candidate[], history: HistoryStore) => AsyncGenerator<string> | Generator<string>;

const CSV_COLUMNS =
  'id status score low high measurements testScore champion parents operator island model idea error tokens usd createdAt';

/**
 * Text that a spreadsheet would take for a formula gets a quote in front. One that splits at semicolons or tabs ignores
 * our quoting, so a cell may also start after one of those, or on a new line. Numbers stay numbers.
 */
export function inert(text: string): string {
  return text.replace(/(^|[;\t\r\n])(?=(?:[^\S\t\r\n]|")*[=+\-@＝＋－＠])|^(?=[\t\r])/g, "$1'");
}

function* csv(candidates: Candidate[]): Generator<string> {
  const columns = CSV_COLUMNS.split(' ');
  const metrics = [...new Set(candidates.flatMap((candidate) => Object.keys(candidate.metrics)))];
  const line = (cells: unknown[]): string =>
    stringify([cells], { cast: { string: inert, boolean: String }, quoted_match: /[;\t\r]/ });
  yield line([...columns, ...metrics.map((name) => `metrics.${name}`)]);
  for (const candidate of candidates) {
    const summary = candidateSummary(candidate);
    const [low, high] = summary.interval ?? [];
    const cells: Record<string, unknown> = {
      ...summary,
      tokens: candidate.cost.tokens,
      usd: candidate.cost.usd,
      seconds: candidate.cost.seconds,
      low,
      high,
      parents: summary.parents.join(' '),
    };
    const own = new Map(Object.entries(candidate.metrics));
    yield line([...columns.map((name) => cells[name]), ...metrics.map((name) => own.get(name))]);
  }
}

async function* jsonl(candidates: Candidate[], history: HistoryStore): AsyncGenerator<string> {
  for (const candidate of candidates) yield `${JSON.stringify(await candidateDetail(history, candidate))}\n`;
}

/** The steps in which a model beat its parents, as conversations to fine-tune on. */
async function* chat(candidates: Candidate[], history: HistoryStore): AsyncGenerator<string> {
  for (const candidate of candidates.filter((each) => gainOf(each) > 0 && each.call !== null && !each.excluded)) {
    const { id, score, call } = await candidateDetail(history, candidate);
    const messages = [...(call?.messages ?? []), { role: 'assistant', content: call?.reply }];
    yield `${JSON.stringify({ messages, candidate: id, score, gain: gainOf(candidate) })}\n`;
  }
}

export const EXPORTS = {
  jsonl: { lines: jsonl, type: 'application/jsonl', extension: '.jsonl' },
  csv: { lines: csv, type: 'text/csv; charset=utf-8', extension: '.csv' },
  chat: { lines: chat, type: 'application/jsonl', extension: '-chat.jsonl' },
} satisfies Record<string, { lines: Lines; type: string; extension: string }>;
