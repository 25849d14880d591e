/** What an agent gets beside its prompt: the parent's files, the search's history, and the use of the evaluator. */
import type { Program, Result } from '../../../worker/job.ts';
import type { Changes, Workbench } from '../../models/turn.ts';
import type { Problem } from '../../problems/problem.ts';
import { refusalOf, programAfter } from '../../problems/program.ts';
import { each } from '../../problems/repository.ts';
import { sourcesOf } from '../../programs/program.ts';
import { syntaxFault } from '../../programs/syntax.ts';
import { Halted } from '../halted.ts';
import { fittestFirst, isScored } from '../history/candidate.ts';
import type { History } from '../history/history.ts';
import { figure, oneLine, rawReport } from '../prompt/sections.ts';
import type { Templates } from '../prompt/templates.ts';

/** Of the candidates that were once the best, and of the latest: so the work for a turn does not grow with the search. */
const SHOWN = { champions: 10, latest: 30, characters: 8_000_000 };

interface Uses {
  history: History;
  templates: Templates;
  problem: Problem;
  /** The most that one turn may ask for. */
  evaluations: number;
  /** Throws `Halted` where the search cannot pay. */
  trial(program: Program): Promise<Result>;
}

/** An index, and for each candidate a report and its files. It holds nothing that a prompt may not. */
async function historyFiles({ history, templates, problem }: Uses): Promise<Record<string, string>> {
  const { champions, settled } = history.population;
  const best = champions.slice(-SHOWN.champions).filter(isScored).sort(fittestFirst);
  const shown = new Set([...best, ...settled.slice(-SHOWN.latest).reverse()].filter(({ excluded }) => !excluded));
  const files: Record<string, string> = {};
  const index = [['candidate', 'parents', 'status', 'score', 'idea']];
  let characters = 0;
  for (const candidate of shown) {
    if (characters > SHOWN.characters) break;
    const { number, parents, status, score, idea, program, length } = candidate;
    characters += length;
    index.push([`${number}`, parents.join(), status, score === null ? '' : figure(score), oneLine(idea ?? '', 300)]);
    files[`${number}/report.txt`] = rawReport(templates, problem, candidate, await history.resultOf(candidate));
    for (const [path, text] of program ? sourcesOf(await history.programOf(candidate)) : [])
      files[`${number}/files/${path}`] = text;
  }
  return { ...files, 'index.tsv': index.map((row) => `${row.join('\t')}\n`).join('') };
}

/** Every call of the result begins a turn, with evaluations of its own. */
export async function workbenches(parent: Program, uses: Uses): Promise<() => Workbench> {
  const { problem, templates } = uses;
  const folder = {
    files: { ...problem.readOnly, ...parent.files },
    history: await historyFiles(uses),
    edit: each(problem.manifest.repository?.edit),
  };

  async function report(program: Program): Promise<string> {
    const result = await uses.trial(program);
    return rawReport(templates, problem, { ...result, idea: null, measurements: 1 }, result);
  }

  return () => {
    let left = uses.evaluations;
    async function score(changes: Changes): Promise<string> {
      const reading = programAfter(problem, parent, changes);
      const say = (text: string): string => [refusalOf(reading), text].filter(Boolean).join('\n');
      if ('unusable' in reading) return say(reading.unusable);
      const fault = syntaxFault(reading.program, problem.seed);
      if (fault) return say(fault);
      if (--left < 0) return 'This turn has no evaluations left. Leave your best version in the files, and finish.';
      return report(reading.program).then(say, (error: unknown) => {
        if (!(error instanceof Halted)) throw error;
        return 'The search can spare no evaluation. Leave your best version in the files, and finish.';
      });
    }
    return { folder, score };
  };
}
