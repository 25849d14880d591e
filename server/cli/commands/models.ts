import type { Page, Probe } from '../../api/types.ts';
import { Refusal } from '../../errors.ts';
import { withServer } from '../connect.ts';
import { agentFlag, clientCommand, type ClientOptions, noSandbox } from '../options.ts';
import { report, table } from '../output.ts';

export const models = clientCommand('models')
  .description('Try each configured model with one tiny call, and say what is wrong')
  .addOption(agentFlag())
  .addOption(noSandbox())
  .action((options: ClientOptions) =>
    withServer(options, async (client) => {
      const { items } = await client.json<Page<Probe>>('POST', '/probes');
      if (items.length === 0)
        throw new Refusal(
          "No model is configured. Add one on the app's Models page, set RAMIFY_MODEL and OPENAI_API_KEY, give --agent, or write ramify.yaml.",
        );
      report(
        options,
        { items },
        table(
          items.map(({ name, ok, detail, milliseconds }) => [
            name,
            ok ? 'ok' : 'FAILED',
            `${Math.round(milliseconds)} ms`,
            detail,
          ]),
        ),
      );
      if (items.some(({ ok }) => !ok)) process.exitCode = 1;
    }),
  );
