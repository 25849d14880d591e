/** Tools for finding, checking and submitting problems, and for scoring one program. */
import type { CallToolResult } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { clip } from '../../../worker/text.ts';
import { Refusal } from '../../errors.ts';
import type { Client } from '../client.ts';
import { TextFiles } from '../schemas/common.ts';
import { EvaluationRequest } from '../schemas/problems.ts';
import type { Checked, Evaluation, ModelSummary, Page, ProblemSummary, Search } from '../types.ts';
import { filesText, LENGTHS, reply, section } from './reply.ts';
import { Id, tool, type Tool } from './tool.ts';

const FORMAT = `A problem is a folder:
- problem.yaml: name, description (the model reads it), direction (maximize or minimize), limits: { seconds, memoryMb }
- seed.ts: an ES module that works already. Only what is between "// EVOLVE-BLOCK-START" and "// EVOLVE-BLOCK-END" changes
- evaluate.ts: export function evaluate(program, context), which calls the program's exports, checks their answers, and \
returns { score, feedback } or { invalid: reason }. It draws inputs from context.random(), or picks them by context.split \
("train" or "test")
- data/: optional, and hidden from the program
read_problem with "source" shows a whole example; faster-function is the one for speed.`;

export function findingsOf(
  facts: object,
  { metrics, error, feedback, logs }: Pick<Evaluation, 'metrics' | 'error' | 'feedback' | 'logs'>,
  ...more: string[][]
): CallToolResult {
  const asides = [section('Error', error), section('Feedback', feedback), section('Logs', logs)];
  return reply({ ...facts, metrics }, ...asides, ...more);
}

function checkReply({ check, ...checked }: Checked): CallToolResult {
  const { findings, interval, milliseconds, repeatable, noisy, tamperProof, probes } = check ?? {};
  const distortedSeeds = probes?.map(({ name, status, score }) => ({ name, status, score }));
  return reply({ findings, ...checked, interval, milliseconds, repeatable, noisy, tamperProof, distortedSeeds });
}

function uploading(name: string, description: string, send: 'check' | 'submit'): Tool {
  const files = TextFiles.describe('The text of each file, by its path');
  const folder = Id.describe('The path of the folder, or of a zip or tar.gz of it');
  return (server, host) => {
    const { readFolder } = host;
    const fromDisk = async (
      input: { files?: Record<string, string>; folder?: string },
      client: Client,
    ): Promise<Checked> => {
      if (input.files && !input.folder) return client[send]({ files: input.files });
      if (input.files || !input.folder || !readFolder) throw new Refusal('Give one of "files" and "folder".');
      const { archive, name } = await readFolder(input.folder);
      return client[send](archive, name);
    };
    tool(name, {
      description,
      input: (readFolder ? { folder: folder.optional(), files: files.optional() } : { files }) as z.ZodRawShape,
      call: async (input, client) => checkReply(await fromDisk(input, client)),
    })(server, host);
  };
}

export const problemTools = [
  tool('list', {
    description: 'Lists the problems, the newest searches, the models and the strategies of this server.',
    input: {},
    readOnly: true,
    async call(_, client) {
      const first = async <Item>(path: string, limit?: number): Promise<Item[]> =>
        (await client.json<Page<Item>>('GET', path, { query: { limit } })).items;
      const problems: string[] = [];
      for await (const { name, description } of client.all<ProblemSummary>('/problems'))
        problems.push(`${name}: ${clip(description.split(/\.\s|\n/)[0] ?? '', 120)}`);
      const searches = await first<Search>('/searches', 10);
      return reply(
        {
          searches: searches.map(({ id, problem, status, best }) => ({ id, problem, status, best: best?.score })),
          models: (await first<ModelSummary>('/models')).map(({ name, default: isDefault }) => ({ name, isDefault })),
          strategies: (await first<{ name: string }>('/strategies')).map(({ name }) => name),
        },
        section('Problems', problems.join('\n'), LENGTHS.facts),
      );
    },
  }),
  tool('read_problem', {
    description: "Gives a problem's description, its seed program, and the best score so far.",
    input: { problem: Id, source: z.boolean().optional().describe('Give its manifest and evaluator too') },
    readOnly: true,
    async call({ problem, source }, client) {
      const { name, version, direction, unit, seedScore, best, description, seed } = await client.problem(problem);
      const path = `/problems/${encodeURIComponent(name)}/files`;
      const { files } = source ? await client.json<{ files: Record<string, string> }>('GET', path) : seed;
      const code = Object.fromEntries(Object.entries(files).filter(([file]) => !source || !file.startsWith('data/')));
      return reply(
        { name, version, direction, unit, seedScore, best },
        section('Description', source ? null : description, LENGTHS.facts),
        section(source ? 'Files, but for data/' : 'Seed', filesText(code), LENGTHS.main),
      );
    },
  }),
  uploading(
    'check_problem',
    `Tests a problem, and stores nothing: scores its seed, measures noise, and sees whether distorted answers are \
refused. Mend every warning in "findings" before you search, since a search exploits a weak evaluator. ${FORMAT}`,
    'check',
  ),
  uploading(
    'submit_problem',
    'Checks a problem as check_problem does, and stores it for start_search. Changed files make a new version.',
    'submit',
  ),
  tool('score_program', {
    description: 'Scores one program on a problem, outside any search. Give "code", "files" or "candidate".',
    input: {
      problem: Id,
      ...EvaluationRequest.pick({ code: true, files: true, version: true, split: true, seed: true }).shape,
      candidate: Id.optional().describe('Score the program of this candidate again'),
    },
    async call({ problem, candidate, ...request }, client) {
      if ([request.code, request.files, candidate].filter((given) => given !== undefined).length !== 1)
        throw new Refusal('Give one of "code", "files" and "candidate".');
      const files = candidate ? (await client.candidate(candidate)).files : request.files;
      if (files === null) throw new Refusal(`The reply behind ${candidate} held no program. Choose another candidate.`);
      const evaluation = await client.evaluate(problem, { ...request, files });
      const { status, score, interval } = evaluation;
      return findingsOf({ status, score, interval }, evaluation);
    },
  }),
];
