import type { Client } from '../../api/client.ts';
import type { Checked } from '../../api/types.ts';
import { withServer } from '../connect.ts';
import { clientCommand } from '../options.ts';
import { remarks, report, scoreText, table, type Line } from '../output.ts';
import { packed, problemAt, sayWhatCheckingAsks } from '../problem.ts';
import { preflightLines, projectFor, type RepositoryOptions, withRepository, withRunner } from '../repository.ts';

function findingsOf({ name, check }: Checked): Line[] {
  if (!check) return [`${name} is well formed. Its evaluator is external, so nothing was scored.`];
  const noise = check.noisy
    ? ` It is noisy (spread ${Number(check.spread.toPrecision(2))}), so each new best is measured again.`
    : '';
  return [
    `${name}: the seed scores ${scoreText(check.seedScore, check.interval)} in ${Math.round(check.milliseconds)} ms.`,
    !check.asked && `The score ${check.repeatable ? 'repeats' : 'does not repeat'}.${noise}`,
    check.probes.length > 0 && 'With its answers distorted, the seed gets:',
    ...table(
      check.probes.map((probe) => ['', probe.name, probe.status, probe.score === null ? '' : scoreText(probe.score)]),
    ),
  ];
}

async function checkStored(client: Client, argument: string): Promise<Checked> {
  const { name, manifest, check } = await problemAt(client, argument);
  if (!check) sayWhatCheckingAsks(manifest);
  return client.json<Checked>('POST', `/problems/${name}/check`);
}

export const check = withRepository(clientCommand('check'))
  .description("Test a problem's evaluator before any money is spent. Exits non-zero on a warning")
  .argument('[problem]', 'a folder, an archive, or the name of a problem', '.')
  .action(async (argument: string, options: RepositoryOptions) => {
    const project = await projectFor(argument, options);
    if (project) {
      return withRunner(project, options, async (runner) => {
        const preflight = await runner.preflight();
        report(options, preflight, preflightLines(preflight, project));
        if (preflight.warnings.length > 0) process.exitCode = 1;
      });
    }
    const folder = await packed(argument);
    await withServer(options, async (client) => {
      const checked = await (folder ? client.check(folder.archive, folder.name) : checkStored(client, argument));
      const hasWarnings = checked.check?.findings.some(({ level }) => level === 'warning');
      report(options, checked, [...findingsOf(checked), ...remarks(checked), !hasWarnings && 'No warnings.']);
      if (hasWarnings) process.exitCode = 1;
    });
  });
