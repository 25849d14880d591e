/** Commands that find no server, and start one of their own. */
import { rm } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { lockFolder } from '../../server/store/folder-lock.ts';
import { everBetter, guessing } from '../api/support.ts';
import { startModelServer } from '../support/model-server.ts';
import { dataFolder, until, usingModel } from '../support/service.ts';
import { userWith } from './support.ts';

async function alone(settings = {}) {
  const folder = await dataFolder();
  onTestFinished(() => rm(folder, { recursive: true }));
  return { folder, ...userWith({ RAMIFY_DATA: folder, ...settings }) };
}

test('Ctrl-C pauses, writes the best and says how to resume, and no reply is lost', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const model = await startModelServer(async (call) => (call.index === 2 && (await released), everBetter(call)));
  onTestFinished(() => model.close());
  const { ramify, json, read } = await alone(usingModel(model));

  const running = ramify('run guess --strategy best-of-n --concurrency 1 --candidates 5');
  await until(() => model.requests.length === 3);
  running.command.signal('SIGINT');
  await running.command.says(/Carry on with/);
  release();
  const { code, out } = await running;
  expect([code, read('guess-best.ts')]).toEqual([130, guessing(3)]);

  const [, resume] = /^Carry on with: ramify (.*)$/m.exec(out);
  expect(await json(resume)).toMatchObject({ status: 'completed', counts: { scored: 6 }, usage: { calls: 5 } });
  expect([model.requests.length, read('guess-best.ts')]).toEqual([5, guessing(6)]);
});

test('with no model, and its port taken by something else, a run works and says so', async () => {
  const other = await startModelServer(() => ({ status: 404 }));
  onTestFinished(() => other.close());
  const { ramify } = await alone({ PORT: new URL(other.url).port });
  const { code, out, err } = await ramify('run guess --candidates 20 --seed 1');
  expect([code, err]).toEqual([0, expect.stringContaining('No model is in use')]);
  expect(out).toMatch(/is completed.*Used: 20 candidates.*is in guess-best\.ts/s);
});

test('a data folder that is held, or is not there, is named', async () => {
  const { ramify, folder } = await alone();
  onTestFinished(await lockFolder(folder));
  expect(await ramify('score guess')).toMatchObject({
    code: 1,
    err: expect.stringMatching(`in use by process ${process.pid}`),
  });
  expect(await ramify('best --data nowhere')).toMatchObject({
    code: 1,
    err: expect.stringMatching(/no data folder .*nowhere/),
  });
});
