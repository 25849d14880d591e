import { expect, onTestFinished, test } from 'vitest';
import { lacksSandbox, repositoryOf } from '../runner/support.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, usingModel } from '../support/service.ts';
import { filesOf, follow } from './tutorial.ts';

test.skipIf(lacksSandbox)('the tutorial on repositories ends with a branch, given a scripted model', async () => {
  const page = 'docs/tutorial-repository.md';
  const faster = 'exports.unique = (items) => [...new Set(items)];';
  const model = await startModelServer(() => `Use a set.\n\nsrc/unique.js\n\`\`\`js\n${faster}\n\`\`\``);
  const service = await startService(usingModel(model));
  onTestFinished(() => Promise.all([service.close(), model.close()]));

  expect(await follow(page, repositoryOf(filesOf(page)).root, service)).toContain(`+${faster}`);
});
