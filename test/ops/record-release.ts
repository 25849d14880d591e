/**
 * Records this release's fixtures, which every later one must honour. Run it once, as the last step of a release:
 *
 *     node --import @oxc-node/core/register test/ops/record-release.ts
 */
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { builtinNames } from '../../server/problems/builtin.ts';
import { migrations } from '../../server/store/migrations.ts';
import { VERSION } from '../../server/version.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, usingModel } from '../support/service.ts';

const folder = join(import.meta.dirname, '../fixtures/releases', VERSION);
const save = (name, value) => writeFile(join(folder, name), `${JSON.stringify(value, null, 2)}\n`);

const programOf = (body) => `export function value(): number {\n  ${body}\n}\n`;
/** A scripted model's replies, for a candidate of each common status. */
const BODIES = ['return 2;', 'return 2;', 'return -1;', 'throw new Error("no");', undefined, 'return 3;'];
const PROBLEM = {
  'problem.yaml': 'name: echo\ndescription: Return a large number.\n',
  'seed.ts': programOf('return 1;'),
  'evaluate.ts': `export const evaluate = (program) => (program.value() < 0 ? { invalid: 'negative' } : program.value());\n`,
};

const model = await startModelServer(({ index }) =>
  BODIES[index] ? `\`\`\`ts\n${programOf(BODIES[index])}\`\`\`` : 'No program.',
);
const api = await startService(usingModel(model));
try {
  await api.client.submit({ files: PROBLEM });
  const request = { problem: 'echo', concurrency: 1, seed: 1, budget: { candidates: BODIES.length } };
  const searches = [
    await api.search({ ...request, strategy: 'best-of-n' }),
    await api.search({ ...request, strategy: 'model-free' }),
  ];
  await api.post('/tokens', { name: 'reader', role: 'viewer' });

  const paths = ['/problems/echo', '/problems/echo/leaderboard', '/tokens'];
  for (const { id } of searches) paths.push(`/searches/${id}`, `/searches/${id}/candidates`, `/candidates/${id}-1`);
  const answers = {};
  for (const path of paths) answers[path] = await api.client.json('GET', path);

  // Every release brings its own, and they would be most of the file.
  for (const name of builtinNames()) await api.inside.store.problems.remove(name);
  const backup = await api.client.request('GET', '/backup');

  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'backup.jsonl.gz'), Buffer.from(await backup.arrayBuffer()));
  await save('answers.json', answers);
  await save('openapi.json', await api.client.json('GET', '/openapi.json'));
  await save(
    'migrations.json',
    migrations().map(({ folderMillis: time, hash }) => ({ time, hash })),
  );
  console.log(`The fixtures are in ${folder}`);
} finally {
  await api.close();
  await model.close();
}
