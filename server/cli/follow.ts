/** Watching searches to their end or to Ctrl-C, and reporting them either way. */
import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from '../api/client.ts';
import type { HistoryEntry, Search } from '../api/types.ts';
import { dismissAgents } from './agents.ts';
import { handBack, type Result } from './hand-back.ts';
import { interruption } from './interrupt.ts';
import { commandLine, type ClientOptions } from './options.ts';
import { bestLines, report, say, type Line } from './output.ts';
import { searchProgress, usageText, watch } from './progress.ts';
import { saveBest } from './save.ts';
import { formulaLines } from './table.ts';

export type FollowOptions = ClientOptions & { out?: string };

const INTERRUPTED = 130;
/** For the files of turns that Ctrl-C has cut short. What takes longer is scored after a resume. */
const LAST_SCORES_MS = 5000;

export function sayModels(searches: Search[]): void {
  const models = new Set(searches.flatMap((search) => search.models));
  say(models.size > 0 ? `Models: ${[...models].join(', ')}` : (searches[0]?.notice ?? ''));
}

/** Says the warnings of a search that are not among those `said`, and adds them. */
export async function sayWarnings(client: Client, id: string, said: Set<unknown>): Promise<void> {
  for await (const { type, data } of client.all<HistoryEntry>(`/searches/${id}/history`)) {
    if (type !== 'warning' || said.has(data.message)) continue;
    said.add(data.message);
    say(`warning: ${String(data.message)}`);
  }
}

/** Pauses the searches if the user has asked for that. One may have completed in the same moment. */
export async function pauseIf(interrupt: AbortSignal, client: Client, searches: Search[]): Promise<void> {
  if (!interrupt.aborted) return;
  await Promise.allSettled(searches.map(({ id }) => client.pause(id)));
  if (!(await dismissAgents())) return;
  const deadline = Date.now() + LAST_SCORES_MS;
  for (const { id } of searches)
    while (Date.now() < deadline && (await client.search(id)).counts.pending) await delay(100);
}

export function setExitCode(searches: Search[], interrupt: AbortSignal): void {
  if (searches.some(({ fault }) => fault)) process.exitCode = 1;
  else if (interrupt.aborted && searches.some(({ status }) => status === 'paused')) process.exitCode = INTERRUPTED;
}

function searchLines(search: Search): Line[] {
  const { id, status, reason, leader, progress, counts } = search;
  const outcomes = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return [
    `Search ${id} is ${status}. ${reason ?? ''}`,
    ...bestLines(search),
    progress?.message,
    leader && `warning: ${leader.message}`,
    `Used: ${usageText(search)}. Outcomes, with the seed: ${outcomes.join(', ')}.`,
  ];
}

async function saveResult(client: Client, search: Search, options: FollowOptions): Promise<Result> {
  const problem = await client.problem(search.problem, search.version);
  if (problem.manifest.repository) return handBack(client, search, problem, options);
  const saved = search.best && (await saveBest(client, search, search.best.id, options.out));
  const formulas = problem.manifest.regress ? (await client.formulas(search.id)).items : undefined;
  return { file: null, ...saved, formulas, lines: [...formulaLines(formulas ?? []), ...(saved?.lines ?? [])] };
}

export async function followSearch(
  client: Client,
  start: () => Promise<Search>,
  options: FollowOptions,
): Promise<void> {
  const interrupt = interruption();
  const started = await start();
  const { id } = started;
  const resume = commandLine(`resume ${id}`, options);
  sayModels([started]);
  say(`Watch it at ${client.url}/searches/${id}`);
  const said = new Set();
  await sayWarnings(client, id, said);
  await watch(() => client.search(id), searchProgress, { interrupt, resume });
  await pauseIf(interrupt, client, [started]);
  await sayWarnings(client, id, said);
  const search = await client.search(id);
  setExitCode([search], interrupt);
  let result: Result = { file: null, lines: [] };
  try {
    result = await saveResult(client, search, options);
  } finally {
    const { lines, ...places } = result;
    report(options, { ...search, ...places }, [
      ...searchLines(search),
      ...lines,
      search.status === 'paused' && `Carry on with: ${resume}`,
    ]);
  }
}
