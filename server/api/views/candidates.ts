import type { z } from 'zod';
import type { Result } from '../../../worker/job.ts';
import { textOf, type Message as Parts } from '../../models/model.ts';
import { codeOf, type Program, withFitted } from '../../programs/program.ts';
import type { Population } from '../../search/history/population.ts';
import type { HistoryStore } from '../../store/history.ts';
import type { CallRow, CandidateRow } from '../../store/schema.ts';
import { candidateId } from '../../store/values.ts';
import type { CallDetail, CallSummary, CandidateDetail, CandidateSummary, Graph } from '../schemas/candidates.ts';
import type { Message } from '../schemas/common.ts';
import type { Findings } from '../schemas/problems.ts';

export function candidateSummary(row: CandidateRow): CandidateSummary {
  return {
    id: candidateId(row.search, row.number),
    number: row.number,
    status: row.status,
    score: row.score,
    interval: row.interval,
    measurements: row.measurements,
    testScore: row.testScore,
    champion: row.champion && !row.excluded,
    parents: row.parents.map((parent) => candidateId(row.search, parent)),
    operator: row.operator,
    island: row.island,
    model: row.model,
    idea: row.idea,
    error: row.error,
    spent: row.spent,
    createdAt: row.createdAt.toISOString(),
  };
}

export function findings(result: Result | undefined): z.infer<typeof Findings> {
  const { metrics = {}, cases = {}, feedback = null, logs = '', trace = [], picture = null } = result ?? {};
  return {
    metrics,
    cases,
    feedback,
    logs,
    trace,
    picture,
    provenance: result?.provenance ?? null,
    milliseconds: result?.milliseconds ?? null,
  };
}

export function messages(prompt: Parts[]): Message[] {
  return prompt.map((message) => ({ role: message.role, content: textOf(message) }));
}

export function callSummary(row: CallRow): CallSummary {
  const { search, prompt, reply, reasoning, turn, draft, operator, candidate, createdAt, ...shown } = row;
  return {
    ...shown,
    candidate: candidate === null ? null : candidateId(search, candidate),
    createdAt: createdAt.toISOString(),
  };
}

export async function callDetail(history: HistoryStore, row: CallRow): Promise<CallDetail> {
  return {
    ...callSummary(row),
    messages: messages(await history.prompt(row)),
    reply: row.reply,
    reasoning: row.reasoning,
    transcript: row.turn?.transcript,
  };
}

/** A candidate's program as users get it. */
export async function fittedProgram(
  history: HistoryStore,
  { program, evaluation }: { program: string; evaluation: string | null },
): Promise<Program> {
  const scored = evaluation === null ? undefined : await history.evaluation(evaluation);
  return withFitted(await history.program(program), scored?.result.fitted);
}

export async function candidateDetail(history: HistoryStore, row: CandidateRow): Promise<CandidateDetail> {
  const [stored, evaluation, call, notes] = await Promise.all([
    row.program === null ? undefined : history.program(row.program),
    row.evaluation === null ? undefined : history.evaluation(row.evaluation),
    row.call === null
      ? undefined
      : history.call(row.search, row.call).then((found) => found && callDetail(history, found)),
    history.notes(row.search, row.number),
  ]);
  const program = stored && withFitted(stored, evaluation?.result.fitted);
  return {
    ...candidateSummary(row),
    ...findings(evaluation?.result),
    search: row.search,
    inspirations: row.inspirations.map((other) => candidateId(row.search, other)),
    entry: program?.entry ?? null,
    code: program ? codeOf(program) : null,
    files: program?.files ?? null,
    hasArtifact: (evaluation?.result.artifact ?? null) !== null,
    prompt: call?.messages.map(({ content }) => content).join('\n\n') ?? null,
    reply: call?.reply ?? null,
    call: call ?? null,
    notes: notes.filter(({ text }) => text).map(({ kind, text }) => ({ kind, text })),
  };
}

export function graph({ candidates, champions }: Population, sequence: number): Graph {
  const settled = candidates.filter(({ status }) => status !== 'pending');
  const names = [...new Set(settled.flatMap(({ status, operator }) => [status, operator]))];
  return {
    sequence,
    names,
    number: settled.map(({ number }) => number),
    parent: settled.map(({ parents }) => parents[0] ?? -1),
    secondParent: settled.map(({ parents }) => parents[1] ?? -1),
    status: settled.map(({ status }) => names.indexOf(status)),
    operator: settled.map(({ operator }) => names.indexOf(operator)),
    island: settled.map(({ island }) => island),
    score: settled.map(({ score }) => score),
    seconds: settled.map(({ spent }) => spent.seconds),
    tokens: settled.map(({ spent }) => spent.tokens),
    usd: settled.map(({ spent }) => spent.usd ?? 0),
    champions: champions.map(({ number }) => number),
  };
}
