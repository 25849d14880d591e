import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { dataFolder, startService } from '../support/service.ts';

export const KEY = 'sk-test-0123456789abcdefghij';

export const programWith = (expression) =>
  `// EVOLVE-BLOCK-START\nexport function value(): number {\n  return ${expression};\n}\n// EVOLVE-BLOCK-END\n`;

export const rewriteTo = (expression) => `Another value.\n\`\`\`ts\n${programWith(expression)}\`\`\``;

export const editOf = (from, to) => `<<<<<<< SEARCH\n${from}\n=======\n${to}\n>>>>>>> REPLACE`;

/** A script whose every reply is a new best. */
export const climbing = ({ index }) => rewriteTo(index + 2);

/** A model alone, with no repairs, so that each call is one candidate. */
export const REWRITES = { strategy: 'best-of-n' };

/**
 * For one file of tests: the real service, with three names for one scripted model server. `cheap` and `dear` have
 * prices, and `unpriced` has none.
 */
export function useService() {
  let script = climbing;
  let first = 0;
  let folder;
  let problems = 0;
  const start = () =>
    startService({ RAMIFY_DATA: folder, RAMIFY_CONFIG: join(folder, 'ramify.yaml'), SCRIPTED_KEY: KEY });

  const world = {
    api: undefined,
    server: undefined,
    /** Takes a new script, which counts its requests from 0. */
    answerWith(next) {
      script = next;
      first = world.server.requests.length;
    },
    /** Since the script was given. */
    requests: () => world.server.requests.slice(first),
    /** Submits a problem whose evaluator has this body, where `value` is the program's. Returns its name. */
    async submit(body = 'return value;', manifest = {}) {
      const name = `problem-${++problems}`;
      const files = {
        'problem.json': JSON.stringify({ name, description: 'Return a large number.', ...manifest }),
        'seed.ts': programWith(1),
        'evaluate.ts': `export function evaluate(program, context) {\nconst value = program.value();\n${body}\n}`,
      };
      await world.api.client.submit({ files });
      return name;
    },
    start: (request) => world.api.client.start({ models: ['cheap'], seed: 1, ...request }),
    /** The search once it no longer runs, with its candidates and calls. */
    async ended(id) {
      const search = await world.api.ended(id);
      const [candidates, calls] = await Promise.all(
        ['candidates', 'calls'].map((list) => world.api.all(`/searches/${id}/${list}`)),
      );
      return { ...search, candidates, calls };
    },
    search: async (request) => world.ended((await world.start(request)).id),
    async restart() {
      await world.api.close();
      world.api = await start();
    },
  };

  beforeAll(async () => {
    world.server = await startModelServer((request) => script({ ...request, index: request.index - first }));
    const entry = (name, prices) => ({ model: name, baseUrl: world.server.url, apiKeyEnv: 'SCRIPTED_KEY', prices });
    const models = [
      entry('cheap', { input: 1, output: 4 }),
      entry('dear', { input: 100, output: 400 }),
      entry('unpriced', undefined),
    ];
    folder = await dataFolder();
    await writeFile(join(folder, 'ramify.yaml'), JSON.stringify({ models }));
    world.api = await start();
  });

  afterAll(async () => {
    await world.api?.close();
    await world.server?.close();
    await rm(folder, { recursive: true, force: true });
  });

  return world;
}
