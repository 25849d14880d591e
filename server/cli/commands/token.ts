import { Command, Option } from 'commander';
import type { NewToken, Page, Role, Token } from '../../api/types.ts';
import { readEnvironment } from '../../config.ts';
import { withServer } from '../connect.ts';
import { clientCommand, number, type ClientOptions } from '../options.ts';
import { dollars, report, say, table } from '../output.ts';

const create = clientCommand('create')
  .description('Create a token, and print its secret once')
  .argument('<name>', 'whose it is')
  .addOption(new Option('--role <role>').choices(['viewer', 'member', 'admin']).default('member'))
  .option('--cap <dollars>', 'the most that its searches may spend, in all', number)
  .action((name: string, options: ClientOptions & { role: Role; cap?: number }) =>
    withServer(options, async (client) => {
      const made = await client.json<NewToken>('POST', '/tokens', {
        body: { name, role: options.role, capUsd: options.cap },
      });
      if (!readEnvironment().RAMIFY_TOKEN)
        say(
          'The server has no RAMIFY_TOKEN, so whoever sends no token is an admin. Set it before you share the server.',
        );
      say(`The token of ${made.name} has the id ${made.id}. Its secret is not shown again:`);
      report(options, made, [made.token]);
    }),
  );

const list = clientCommand('list')
  .description('List tokens')
  .action((options: ClientOptions) =>
    withServer(options, async (client) => {
      const { items } = await client.json<Page<Token>>('GET', '/tokens');
      const rows = items.map(({ id, name, role, revoked, committedUsd, capUsd }) => [
        id,
        name,
        revoked ? 'revoked' : role,
        dollars(committedUsd),
        capUsd === null ? '' : dollars(capUsd),
      ]);
      report(options, { items }, table([['id', 'name', 'role', 'committed', 'cap'], ...rows]));
    }),
  );

const revoke = clientCommand('revoke')
  .description('Revoke a token')
  .argument('<id>', 'from "ramify token list"')
  .action((id: string, options: ClientOptions) =>
    withServer(options, async (client) => {
      await client.request('DELETE', `/tokens/${encodeURIComponent(id)}`);
      report(options, { id, revoked: true }, [`The token ${id} is revoked.`]);
    }),
  );

export const token = new Command('token')
  .description("Manage a team's tokens")
  .addCommand(create)
  .addCommand(list)
  .addCommand(revoke);
