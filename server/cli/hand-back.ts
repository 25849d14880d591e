/** The result of a search on a repository: a branch and a patch, where there is a gain. */
import { join, relative } from 'node:path';
import type { Client, Download } from '../api/client.ts';
import type { CandidateSummary, Formulas, ProblemDetail, Search } from '../api/types.ts';
import { makeDataFolder } from '../data-folder.ts';
import { improvingSteps, isRealGain } from '../problems/gain.ts';
import { bestName } from '../problems/leftovers.ts';
import { each } from '../problems/repository.ts';
import { type Commit, makeBranch } from '../runner/branch.ts';
import { candidateId } from '../store/values.ts';
import { printable } from '../terminal.ts';
import type { ClientOptions } from './options.ts';
import { type Line, scoreText } from './output.ts';
import { dataFolder, knownProject } from './repository.ts';
import { saveDownload } from './save.ts';

const SUBJECT_LENGTH = 72;

export interface Result {
  branch?: string | null;
  file: string | null;
  formulas?: Formulas['items'];
  lines: Line[];
}

function messageOf(step: CandidateSummary[], before: number | null, { manifest }: ProblemDetail): string {
  const { id, score, interval, operator } = step.at(-1) as CandidateSummary;
  const ideas = step.flatMap(({ idea }) => idea?.replace(/\s+/g, ' ') ?? []);
  const idea = ideas.at(-1) ?? `Apply the operator "${operator}"`;
  const subject =
    idea.length > SUBJECT_LENGTH ? idea.slice(0, SUBJECT_LENGTH).replace(/\W*\S{0,20}$/, '…') : idea.replace(/\.$/, '');
  const name = manifest.timed ? 'Speed-up over the starting point' : (manifest.repository?.metric ?? 'Score');
  const gain = `${name}: ${scoreText(score, interval)}, from ${Number(before?.toPrecision(5))}.`;
  const told = ideas.length > 1 || idea.length > SUBJECT_LENGTH ? ideas : [];
  return printable([subject, ...told, `${gain}\nRamify candidate ${id}.`].join('\n\n'));
}

async function commitsTo(client: Client, problem: ProblemDetail, ancestry: CandidateSummary[]): Promise<Commit[]> {
  const commits: Commit[] = [];
  let before = problem.manifest.timed ? 1 : (ancestry[0]?.score ?? null);
  for (const step of improvingSteps(ancestry)) {
    const { files, score } = await client.candidate(step.at(-1)?.id ?? '');
    commits.push({ files: files ?? {}, message: messageOf(step, before, problem) });
    before = score;
  }
  return commits;
}

/** Unless `out` says where, a file goes in the data folder, which git does not see. */
export async function saveOutsideGit(
  search: Search,
  download: Download,
  options: ClientOptions & { out?: string },
): Promise<string> {
  if (options.out !== undefined) return saveDownload(search, download, options.out);
  const data = dataFolder(options);
  makeDataFolder(data);
  return saveDownload(search, download, join(relative('.', data) || '.', '/'), () => true);
}

/** Only a machine that has run the problem has a checkout for the branch. */
export async function handBack(
  client: Client,
  search: Search,
  problem: ProblemDetail,
  options: ClientOptions & { out?: string },
): Promise<Result> {
  const project = knownProject(problem, options);
  const { best } = search;
  const seed = await client.candidate(candidateId(search.id, 0));
  // In a fork, the search's seed is no longer the starting point.
  const isStart = best?.id === seed.id && (search.forkedFrom === null || !problem.manifest.timed);
  if (!best || isStart || !isRealGain(seed, best, problem.manifest))
    return { branch: null, file: null, lines: ['No gain was found beyond noise, so there is no branch.'] };
  const ancestry: CandidateSummary[] = [];
  for await (const ancestor of client.all<CandidateSummary>(`/candidates/${best.id}/ancestry`)) ancestry.push(ancestor);
  const line = ancestry[0]?.id === seed.id && search.forkedFrom === null ? ancestry : [seed, ...ancestry];
  const made = project && (await makeBranch(project, problem.seed.files, await commitsTo(client, problem, line)));
  const bytes = made ? Buffer.from(made.patch) : (await client.best(search.id, 'patch')).bytes;
  const file = await saveOutsideGit(search, { name: `${bestName(problem.name)}.patch`, bytes }, options);
  return {
    branch: made?.branch ?? null,
    file,
    lines: [
      problem.manifest.timed && `It runs ${best.score.toPrecision(3)} times as fast as the starting point.`,
      each(problem.manifest.repository?.time).length === 1 && 'warning: Only one workload was timed. Try it on others.',
      made && `The result is on the branch ${made.branch}. Read it with: git log -p HEAD..${made.branch}`,
      `The patch is in ${file}`,
    ],
  };
}
