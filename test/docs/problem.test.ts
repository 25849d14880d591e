import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { onDisk } from '../problems/samples.ts';
import { findProgram, lacks } from '../support/outside.ts';
import { startService } from '../support/service.ts';
import { filesOf, follow } from './tutorial.ts';

test.skipIf(lacks('curl', findProgram('curl')) || lacks('jq', findProgram('jq')))(
  'the tutorial on problems finds a better program, by the command and by HTTP',
  async () => {
    const page = 'docs/tutorial-problem.md';
    const [service, folder] = [await startService(), onDisk(filesOf(page))];
    onTestFinished(() => service.close());

    expect(await follow(page, folder, service)).toContain('event: champion');

    const { seedScore } = await service.client.problem('orbits');
    const searches = await service.all('/searches');
    for (const [index, file] of ['best.ts', 'orbits-best.ts'].entries()) {
      const code = readFileSync(join(folder, file), 'utf8');
      const { body } = await service.post('/problems/orbits/evaluations', { code });
      expect(searches[index]).toMatchObject({ status: 'completed', best: { score: body.score } });
      expect(body.score).toBeLessThan(seedScore);
    }
  },
);
