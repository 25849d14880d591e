import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { Option } from 'commander';
import type { EvaluationRequest } from '../../api/types.ts';
import { Refusal } from '../../errors.ts';
import { ARCHIVE_NAME } from '../../problems/archive.ts';
import { decodeText } from '../../problems/decode.ts';
import { readFolder } from '../../problems/folder.ts';
import { unlessInterrupted } from '../interrupt.ts';
import { clientCommand, jsonObject, number, type ClientOptions, noSandbox } from '../options.ts';
import { report, scoreText } from '../output.ts';
import { withProblem } from '../repository.ts';

function asText(path: string, content: string | Uint8Array): string {
  const text = typeof content === 'string' ? content : decodeText(content);
  if (text === undefined) throw new Refusal(`${path} is not text. A program is made of source files.`);
  return text;
}

async function programAt(path: string): Promise<Pick<EvaluationRequest, 'code' | 'files'>> {
  if (statSync(path, { throwIfNoEntry: false })?.isFile() && !ARCHIVE_NAME.test(path))
    return { code: asText(path, await readFile(path)) };
  return {
    files: Object.fromEntries(
      Object.entries(await readFolder(path)).map(([name, content]) => [name, asText(name, content)]),
    ),
  };
}

export const score = clientCommand('score')
  .description('Score one program. Exits non-zero if it gets no score')
  .argument('<problem>', 'a folder, an archive, or the name of a problem')
  .argument('[program]', 'a file, a folder or a zip; the seed by default')
  .addOption(new Option('--split <split>').choices(['train', 'test']))
  .option('--stage <name>', 'a screening stage, in place of the full one')
  .option('--seed <number>', "by default the problem's own", number)
  .option('--params <json>', "laid over the problem's params", jsonObject)
  .addOption(noSandbox())
  .action(
    async (
      argument: string,
      path: string | undefined,
      options: ClientOptions & Pick<EvaluationRequest, 'split' | 'stage' | 'seed' | 'params'>,
    ) => {
      const program = path === undefined ? undefined : await programAt(path);
      await withProblem(argument, options, async (client, { name, version, seed }) => {
        const { split, stage, params } = options;
        const evaluation = client.evaluate(name, {
          ...(program ?? { files: seed.files }),
          version,
          split,
          stage,
          seed: options.seed,
          params,
        });
        const result = await unlessInterrupted(evaluation);
        report(options, result, [
          result.score === null
            ? `${result.status}: ${result.error}`
            : `Score: ${scoreText(result.score, result.interval)}`,
          result.measurements > 1 &&
            `That is the mean of ${result.measurements} runs. What follows is from a single run.`,
          ...Object.entries(result.metrics).map(([metric, value]) => `${metric}: ${scoreText(value)}`),
          result.feedback,
          result.logs !== '' && `Logs:\n${result.logs}`,
        ]);
        if (result.score === null) process.exitCode = 1;
      });
    },
  );
