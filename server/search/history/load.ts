import { sum } from '../../../worker/statistics.ts';
import { withNote } from '../../models/turn.ts';
import type { CallRow, CandidateRow, SearchRow } from '../../store/schema.ts';
import type { Store } from '../../store/store.ts';
import { blankCandidate } from './candidate.ts';
import { History, type Proposal } from './history.ts';
import { Notes } from './notes.ts';
import { Population } from './population.ts';

const LOST = { status: 'unusable', error: 'Lost when the database could not be written.' } as const;

const IN_FLIGHT = { status: 'failed', error: 'The server ended while this call was in flight.' } as const;

/** Makes a candidate of what an agent had written, and gives the outcome of its call. */
function rescue(history: History, call: CallRow, draft: Proposal): Partial<CallRow> {
  const cost = { tokens: call.inputTokens + call.outputTokens, usd: call.usd, seconds: 0 };
  const { number } = history.admit({ ...draft, model: call.model, call: call.number, cost });
  const turn = call.turn && withNote(call.turn, IN_FLIGHT.error);
  return { status: 'answered', reply: '', candidate: number, turn };
}

function countsOf(rows: CandidateRow[]): SearchRow['counts'] {
  const counts: SearchRow['counts'] = { pending: 0 };
  for (const { status } of rows) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

/**
 * Release 0.1.0 could drop a write from the middle of a search. Gives a stand-in for each candidate that lost its row,
 * program or evaluation that way, and undefined for a search that is whole.
 */
async function standInsFor(store: Store, row: SearchRow, rows: CandidateRow[]): Promise<CandidateRow[] | undefined> {
  const counts = Object.entries(row.counts) as [keyof SearchRow['counts'], number][];
  const found = countsOf(rows);
  const addsUp = counts.every(([status, count]) => count === (found[status] ?? 0));
  // Looking for dangling references is slow, and one that is met pauses the search with a fault.
  const dangling = new Set(addsUp && !row.fault ? [] : await store.history.dangling(row.id));
  if (addsUp && dangling.size === 0) return undefined;
  const sound = new Set(rows.map(({ number }) => number).filter((number) => !dangling.has(number)));
  const length = Math.max(sum(counts.map(([, count]) => count)), (rows.at(-1)?.number ?? -1) + 1);
  const numbers = Array.from({ length }, (_, number) => number).filter((number) => !sound.has(number));
  return numbers.map((number) => ({ ...blankCandidate(row, number), ...LOST }));
}

/** Reads a stored search, and closes what the end of the last server left open. */
export async function loadHistory(store: Store, row: SearchRow): Promise<History> {
  const [rows, notes, nextCall, lostCalls] = await Promise.all([
    store.history.allCandidates(row.id),
    store.history.notes(row.id),
    store.history.nextCallNumber(row.id),
    row.busy ? store.history.pendingCalls(row.id) : [],
  ]);
  const standIns = await standInsFor(store, row, rows);
  const byNumber: CandidateRow[] = [];
  for (const each of [...rows, ...(standIns ?? [])]) byNumber[each.number] = each;
  const population = new Population(byNumber);
  const history = new History(store, row, population, new Notes(notes), nextCall);

  // They may have been billed, so they are charged.
  for (const call of lostCalls) history.closeCall(call, call.draft ? rescue(history, call, call.draft) : IN_FLIGHT);
  if (!standIns) return history;
  history.set({ counts: countsOf(byNumber) });
  history.revise(
    population.candidates.filter((candidate) => standIns.includes(candidate)),
    {},
  );
  const damage = `Part of this search was never stored, and ${standIns.length} candidates are lost.`;
  if (row.status === 'completed') history.setStatus('paused', `${damage} Resume it to use the rest of its budget.`);
  else history.warn(damage);
  return history;
}
