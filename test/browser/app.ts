/** One service and one browser for the tests of a file, and for each test a page that is signed in. */
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { launchBrowser, visit } from '../support/browser.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, until, usingModel } from '../support/service.ts';
import { problemNamed, startRelay } from './props.ts';

export const TOKEN = 'a-token-for-the-browser-tests';

/** `script` answers for the service's model. */
export function openApp(script) {
  let browser, model, service, relay, visitor, caused, excused;

  beforeAll(async () => {
    model = await startModelServer(script);
    [browser, service] = await Promise.all([
      launchBrowser(),
      startService({ ...usingModel(model), RAMIFY_TOKEN: TOKEN, RAMIFY_PUBLIC: '1' }),
    ]);
    relay = await startRelay(service.url);
    await service.client.submit({ files: problemNamed('guess') });
  });

  afterAll(async () => {
    await browser?.close();
    await Promise.all([relay?.close(), service?.close(), model?.close()]);
  });

  beforeEach(async () => {
    visitor = await visit(browser, relay.url, { permissions: ['clipboard-read', 'clipboard-write'] });
    [caused, excused] = [[], []];
    await visitor.page.request.post('/api/v1/session', { data: { token: TOKEN } });
  });

  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await visitor.page.locator('body').ariaSnapshot());
    const heard = [...visitor.complaints];
    await visitor.close();
    const foreseen = [...caused, ...excused];
    expect(heard.filter((complaint) => !foreseen.some((pattern) => pattern.test(complaint)))).toEqual([]);
    for (const pattern of caused) expect(heard).toContainEqual(expect.stringMatching(pattern));
  });

  return {
    get page() {
      return visitor.page;
    },
    get service() {
      return service;
    },
    get relay() {
      return relay;
    },
    /** The browser logs each refusal and broken connection. A test that causes some says which. */
    expectComplaints: (pattern) => caused.push(pattern),
    excuseComplaints: (pattern) => excused.push(pattern),
    /** A search that stands still until someone answers or injects. */
    async waitingSearch(problem, choices = {}) {
      const request = { problem, strategy: 'best-of-n', models: ['external'], concurrency: 1 };
      const { id } = await service.client.start({ ...request, budget: { candidates: 20 }, ...choices });
      await until(async () => (await service.client.search(id)).best);
      return id;
    },
  };
}
