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
  'evaluate.ts': `export function evaluate({ value }) {
  return value() < 0 ? { invalid: 'negative' } : { score: value(), artifact: [value()] };
}
`,
};
/** For the answers that are kept for evaluators. */
const ASKING = {
  'problem.yaml': 'name: asking\ndescription: Get a long answer.\nask: { calls: 1 }\n',
  'seed.md': 'Say something.\n',
  'evaluate.ts': 'export const evaluate = async ({ text }, { ask }) => (await ask(text)).length;\n',
};
const AGENT = { agent: { name: 'scripted-agent', priced: false }, tools: true };
const TURN = {
  transcript: [{ kind: 'edit', text: 'seed.ts' }],
  usage: { inputTokens: 900, outputTokens: 100, usd: null, estimated: false },
  changes: { 'seed.ts': programOf('return 7;') },
};

const model = await startModelServer(({ index }) =>
  BODIES[index] ? `\`\`\`ts\n${programOf(BODIES[index])}\`\`\`` : 'No program.',
);
const api = await startService(usingModel(model));
try {
  await api.client.submit({ files: PROBLEM });
  const request = { problem: 'echo', concurrency: 1, seed: 1, budget: { candidates: BODIES.length } };
  const searches = [
    await api.search({ ...request, strategy: 'best-of-n', settings: { warmStart: true } }),
    await api.search({ ...request, strategy: 'model-free' }),
  ];

  await api.post('/external/prompts', AGENT);
  const byAgent = { ...request, strategy: 'best-of-n', models: [AGENT.agent.name], budget: { candidates: 1 } };
  const { id } = await api.client.start(byAgent);
  const { lease } = (await api.post('/external/prompts', { ...AGENT, wait: 60 })).body;
  await api.post(`/external/prompts/${lease}`, { reply: 'Seven.', progress: TURN });
  searches.push(await api.ended(id));

  await api.client.submit({ files: ASKING });
  await api.post('/tokens', { name: 'reader', role: 'viewer' });

  const paths = ['/problems/echo', '/problems/echo/leaderboard', '/problems/asking', '/tokens'];
  paths.push(`/candidates/${searches[0].id}-1/artifact`);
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
