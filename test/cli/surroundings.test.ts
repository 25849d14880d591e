/** Commands at a terminal, on a full disk, and when they are cut short. */
import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createLog } from '../../server/log.ts';
import { fenced, guessing, problemFiles, request, sendRaw } from '../api/support.ts';
import { COMMAND } from '../ops/processes.ts';
import { onDisk } from '../problems/samples.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, until, usingModel } from '../support/service.ts';
import { userWith } from './support.ts';

const ESCAPES = '\x1b]0;title\x07\x9b2J';
const CONTROL = /[^\P{Cc}\n]/u;
const AT_A_TERMINAL = '--import=data:text/javascript,process.stdout.isTTY=true';
const mayMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0;

let api, model, id;
beforeAll(async () => {
  model = await startModelServer(() => fenced(guessing(`'${ESCAPES}'`)));
  api = await startService(usingModel(model));
  await api.client.submit({ files: problemFiles('guess') });
  ({ id } = await api.search(request({ budget: { candidates: 1 } })));
});
afterAll(() => Promise.all([api.close(), model.close()]));

/** Runs a line of the shell, in which "$@" is the command. */
function shell(line, wrapper = []) {
  const [program, ...args] = [...wrapper, 'sh', '-c', line, 'sh', process.execPath, COMMAND];
  const env = { PATH: process.env.PATH, PORT: '0', RAMIFY_THREADS: '1' };
  return new Promise((resolve) =>
    execFile(program, args, { cwd: onDisk({}), env }, (error, out, err) =>
      resolve({ code: error?.code ?? 0, out, err }),
    ),
  );
}

test("a model's escape codes reach a file or a pipe, and never a terminal", async () => {
  const { ramify } = userWith({ RAMIFY_URL: api.url, NODE_OPTIONS: AT_A_TERMINAL });
  const csv = await ramify(`export ${id} --format csv`);
  expect(csv.out).toContain('\uFFFD]0;title\uFFFD\uFFFD2J');
  const jsonl = await ramify(`export ${id}`);
  expect(JSON.parse(jsonl.out.split('\n')[1]).error).toBe(ESCAPES);
  expect(csv.out + jsonl.out).not.toMatch(CONTROL);

  const piped = userWith({ RAMIFY_URL: api.url }, { 'bad.ts': guessing(`'${ESCAPES}'`) });
  expect((await piped.ramify(`export ${id} --format csv`)).out).toContain(ESCAPES);
  const { out } = await piped.ramify('score guess bad.ts --json');
  expect([JSON.parse(out).error, CONTROL.test(out)]).toEqual([ESCAPES, false]);
});

test.each([true, false])('nor do they reach the log, as plain lines or not: %s', (forPerson) => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  createLog('info', forPerson).warn({ reason: ESCAPES, err: new Error(ESCAPES) }, ESCAPES);
  expect(write.mock.calls).toEqual([[expect.stringContaining('title')]]);
  expect(write.mock.calls[0][0]).not.toMatch(CONTROL);
});

test.skipIf(!existsSync('/dev/full'))(
  'output that nobody reads is no fault, and output that is lost is one',
  async () => {
    expect(await shell(`"$@" best --url ${api.url} | true`)).toMatchObject({
      err: expect.stringMatching(`^${id}-0, on guess\nBest: 1 .*\n(Held out: .*\n)?$`),
    });
    expect(await shell(`"$@" searches --url ${api.url} >/dev/full`)).toMatchObject({
      code: 1,
      err: expect.stringMatching(/^The output could not be written \(ENOSPC.*\n$/),
    });
  },
);

test.skipIf(!mayMount)('a first start on a full disk says so, and leaves nothing', async () => {
  const line = 'mkdir small && mount -t tmpfs -o size=2m none small && "$@" score tsp --data small; ls -A small';
  expect(await shell(line, ['unshare', '-rm'])).toMatchObject({
    out: '',
    err: expect.stringMatching(/\(no space left on device\).*Make room.*\n$/),
  });
});

test('a folder named .env is no file of settings', async () => {
  const { json } = userWith({ RAMIFY_URL: api.url }, { '.env/pyvenv.cfg': '' });
  expect((await json('searches')).items).toMatchObject([{ id }]);
});

test('a stored search whose runtime is off can be read, and its replay is refused', async () => {
  const { config } = api.inside;
  const { runtimes } = config;
  config.runtimes = [];
  onTestFinished(() => void (config.runtimes = runtimes));
  expect((await api.get(`/searches/${id}/graph`)).status).toBe(200);
  expect(await userWith({ RAMIFY_URL: api.url }).ramify(`replay ${id}`)).toMatchObject({
    code: 1,
    err: expect.stringMatching(/^This problem needs the isolate runtime, which is off.*RAMIFY_RUNTIMES.*\n$/),
  });
});

test("a backup in the server's temporary folder has no name there, and a folder that fails is named", async () => {
  const folder = onDisk({});
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('TMPDIR', folder);
  let names;
  // More than any socket buffers, so the server is writing it by the time that it has been sent.
  const write = (outgoing) =>
    outgoing.write(Buffer.alloc(2 ** 25), () => ((names = readdirSync(folder)), outgoing.end()));
  expect((await sendRaw(api, 'POST', '/restore', {}, write)).status).toBe(422);
  expect(names).toEqual([]);

  vi.stubEnv('TMPDIR', join(folder, 'absent'));
  expect((await api.get('/backup')).body).toMatchObject({
    status: 503,
    detail: expect.stringMatching(/absent.*TMPDIR/),
  });
});

test('an interrupted backup removes its draft, and that of a killed one', async () => {
  const stalling = createServer(({ url }, response) => {
    response.setHeader('content-type', 'application/json');
    if (url.endsWith('/health')) response.end('{"service":"ramify"}');
    else response.write('the start of a backup');
  });
  await once(stalling.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void stalling.close());
  const { ramify, cwd, read } = userWith({ PORT: String(stalling.address().port) }, { 'all.gz': 'the last one' });
  for (const signal of ['SIGKILL', 'SIGTERM']) {
    const running = ramify('backup all.gz');
    await until(() => readdirSync(cwd).some((name) => name.includes(running.command.pid)));
    await running.command.end(signal);
  }
  expect([readdirSync(cwd).sort(), read('all.gz')]).toEqual([['all.gz', 'guess'], 'the last one']);
});
