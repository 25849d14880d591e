/** Tools for reviewing what a search found. */
import { Refusal } from '../../errors.ts';
import { improvingSteps, isRealGain } from '../../problems/gain.ts';
import { candidateId } from '../../store/values.ts';
import type { CandidateSummary } from '../types.ts';
import { findingsOf } from './problems.ts';
import { filesText, LENGTHS, restAt, section, texts } from './reply.ts';
import { stateOf } from './searches.ts';
import { Id, tool } from './tool.ts';

function stepLine(step: CandidateSummary[]): string {
  const { id, score, operator } = step.at(-1) as CandidateSummary;
  return [`${id} scored ${score}, by ${operator}.`, ...step.flatMap(({ idea }) => idea ?? [])].join(' ');
}

export const resultTools = [
  tool('read_best', {
    description: `Gives the best program of a search as a diff from the seed, and why it won: its score beside the \
seed's, both on held-out inputs too ("testScore"), whether the gain is beyond noise, and the steps that led to it. Read \
the diff for cheating before you use it. read_candidate gives the whole program.`,
    input: { search: Id },
    readOnly: true,
    async call({ search: id }, client) {
      const search = await client.search(id);
      if (!search.best)
        throw new Refusal(`The search ${id} has scored nothing yet. ${search.reason ?? 'Call wait_for_news.'}`);
      const [best, seed] = await Promise.all([client.candidate(search.best.id), client.candidate(candidateId(id, 0))]);
      const { manifest, tamperProof } = await client.problem(search.problem, search.version);
      const ancestry: CandidateSummary[] = [];
      for await (const each of client.all<CandidateSummary>(`/candidates/${best.id}/ancestry`)) ancestry.push(each);
      // By the candidate, since a running search may have a new best by now.
      const patch = await client.request('GET', `/candidates/${best.id}/download`, { query: { format: 'patch' } });
      return findingsOf(
        { ...stateOf(search), gainBeyondNoise: isRealGain(seed, best, manifest), tamperProof },
        best,
        section('Steps, newest first', improvingSteps(ancestry).map(stepLine).reverse().join('\n')),
        section('Diff from the seed', await patch.text(), LENGTHS.main),
      );
    },
  }),
  tool('read_candidate', {
    description: "Gives any candidate's whole program, with its outcome and the evaluator's feedback.",
    input: { candidate: Id.describe("The search's id, a dash, and a number. The seed is 0") },
    readOnly: true,
    async call(input, client) {
      const candidate = await client.candidate(input.candidate);
      const { id, status, score, interval, testScore, parents, operator, model } = candidate;
      return findingsOf(
        { id, status, score, interval, testScore, parents, operator, model },
        candidate,
        section('Idea', candidate.idea),
        section('Program', filesText(candidate.files), LENGTHS.main),
      );
    },
  }),
  tool('read_more', {
    description: 'Gives the next part of a text that was cut.',
    input: { cursor: Id },
    readOnly: true,
    call: ({ cursor }) => Promise.resolve(texts(restAt(cursor))),
  }),
];
