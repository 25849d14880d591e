import { z } from 'zod';
import { clip } from '../../../../worker/text.ts';
import type { Problem } from '../../../problems/problem.ts';
import { allFinished } from '../../halted.ts';
import { part, type Finding, type Operator, type StepContext } from '../types.ts';
import { itemsOf } from '../../prompt/answers.ts';
import { passagesOf, retriever } from '../../prompt/retrieval.ts';
import { attemptView, fenced } from '../../prompt/sections.ts';
import { thoughtsBehind } from './thoughts.ts';

/** Together they fit in a candidate's idea. */
const IDEA = { characters: 1000, sourceCharacters: 900 };
const PROPOSAL_CHARACTERS = 6000;
/** From this many generations on, ambitious ideas are asked for in place of easy ones. */
const MATURE_DEPTH = 5;

type Library = (query: string, most: number) => Finding[];

function libraryOf({ references }: Problem): Library {
  const passages = Object.entries(references).flatMap(([path, document]) =>
    passagesOf(document).map((text) => ({ title: '', source: `references/${path}`, text })),
  );
  return retriever(passages);
}

/** The best finding of each list, then the second best of each, and so on. */
function interleaved(lists: Finding[][]): Finding[] {
  const ranked = lists
    .flatMap((list) => list.map((finding, rank) => ({ finding, rank })))
    .sort((a, b) => a.rank - b.rank);
  return [...new Map(ranked.map(({ finding }) => [finding.source + finding.text, finding])).values()];
}

/** The sources of the findings that a text cites as [1] or [1, 2]. */
export function citedIn(text: string, findings: Finding[]): string[] {
  const citations = text.match(/(?<![\w\])])(?:\[\d+(?:, ?\d+)*\])+/g) ?? [];
  const cited = (citations.join().match(/\d+/g) ?? []).flatMap((number) => findings[Number(number) - 1] ?? []);
  return sourcesIn(cited);
}

function sourcesIn(findings: Finding[]): string[] {
  return [...new Set(findings.map(({ source, title }) => source || title))];
}

/** The start of the proposal with its sources, or, where it cites none, with all that the model was shown. */
function ideaOf(proposal: string, findings: Finding[]): string {
  const cited = citedIn(proposal, findings);
  const [label, sources] = cited.length > 0 ? ['Sources', cited] : ['Consulted', sourcesIn(findings)];
  const credit = sources.length > 0 ? `\n\n${label}: ${clip(sources.join(', '), IDEA.sourceCharacters)}` : '';
  return clip(proposal, IDEA.characters) + credit;
}

/** Looks things up in the problem's references and at the search endpoint, writes a proposal, and has it carried out. */
export const research = part({
  settings: {
    queries: z.int().min(1).max(10).default(3),
    /** Passages and search results in the prompt. */
    findings: z.int().min(1).max(30).default(6),
  },
  usesModel: true,
  create(settings, { problem }): Operator {
    let library: Library | undefined;

    async function lookUp(step: StepContext, question: string): Promise<Finding[]> {
      if (Object.keys(problem.references).length === 0 && !step.canResearch) return [];
      const sections = [await step.show(step.parent, 'The current program'), { parts: [question] }];
      const queries = itemsOf(await step.ask('queries', sections), settings.queries);
      const find = (library ??= libraryOf(problem));
      const local = queries.map((query) => find(query, settings.findings));
      if (local.flat().length === 0) local.push(find(problem.manifest.description, settings.findings));
      const remote = await allFinished(queries.map((query) => step.research(query)));
      return interleaved([interleaved(local), interleaved(remote)]).slice(0, settings.findings);
    }

    return {
      parents: 1,
      async propose(step) {
        const history = { path: thoughtsBehind(step), attempts: step.inspirations.map(attemptView) };
        const findings = await lookUp(step, step.render('ask-queries', { ...history, count: settings.queries }));
        const shown = findings.map(({ text, ...found }, index) => ({
          ...found,
          number: index + 1,
          text: fenced(text),
        }));
        const view = { ...history, isMature: step.parent.depth >= MATURE_DEPTH, hasFindings: shown.length > 0 };
        const answer = await step.ask('proposal', [
          { parts: shown.length > 0 ? [step.render('findings', { findings: shown })] : [], optional: true },
          await step.show(step.parent, 'The current program'),
          { parts: [step.render('ask-proposal', view)] },
        ]);
        const proposal = clip(
          answer
            .split(/^[#* ]*proposal\b[:* ]*/im)
            .at(-1)
            ?.trim() || answer,
          PROPOSAL_CHARACTERS,
        );
        if (!proposal) return step.write({ instruction: step.render('edit'), form: 'edit' });
        // The proposal has drawn on the inspirations' ideas. Their code would only distract from it.
        step.inspirations = [];
        const instruction = step.render('implement', { idea: proposal });
        await step.write({ instruction, form: 'edit', idea: ideaOf(proposal, findings) });
      },
    };
  },
});
