/** What a user meets off the straight path: reloads, second tabs, slips, bad news and changes of mind. */
import { strToU8, zipSync } from 'fflate';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { listen } from '../../server/listen.ts';
import { chromiumPath } from '../support/browser.ts';
import { startModelServer } from '../support/model-server.ts';
import { lacks } from '../support/outside.ts';
import { until } from '../support/service.ts';
import { openApp } from './app.ts';
import { handsOn } from './hands.ts';
import { problemNamed, programOf, replyWith } from './props.ts';

const fileOf = (name, content) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
const zipOf = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(String(text))])), { level: 0 });

describe.skipIf(lacks('Chromium', chromiumPath))('the browser app, off the straight path', () => {
  let page, service;
  let isDown = false;
  let guess = 0;
  const app = openApp(() => (isDown ? { status: 500, body: { error: 'Out of order' } } : replyWith(++guess, 'More.')));
  const { expectComplaints, excuseComplaints, waitingSearch } = app;
  const {
    button,
    link,
    region,
    dialog,
    see,
    seeStatus,
    confirm,
    choose,
    type,
    download,
    searchInAddress,
    isAccessible,
  } = handsOn(() => page);

  beforeEach(() => void ({ page, service } = app));

  async function upload(name, file) {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(name).click()]);
    await chooser.setFiles(file);
  }

  async function secondTab(address) {
    const tab = await page.context().newPage();
    await tab.goto(address);
    return tab;
  }

  it('leads from a key and a CSV to a downloaded formula, with the cost known beforehand', async () => {
    const block = 'export const guess = () => [1];\nexport const formula = (x, c) => c[0] * x.side ** 2;';
    const provider = await startModelServer(() => `A square.\n\n\`\`\`ts\n${block}\n\`\`\``);
    onTestFinished(async () => void (await Promise.all([provider.close(), service.remove('/models/priced')])));
    await page.goto('/models');
    await button('Add a model').click();
    await page.getByLabel('Provider').selectOption('vllm');
    await page.getByLabel('Base URL').fill(provider.url);
    await page.getByLabel('API key').fill('sk-dummy-123');
    await page.getByRole('textbox', { name: 'Model', exact: true }).fill('priced');
    await page.getByText('Name, prices and context size').click();
    await page.getByLabel('Input price').fill('1');
    await page.getByLabel('Output price').fill('2');
    await confirm('Save and try');

    await link('Problems').click();
    const rows = Array.from(
      { length: 20 },
      (_, side) => `a;${side},5;${String(3 * (side + 0.5) ** 2).replace('.', ',')}`,
    );
    await upload('Fit a formula to a CSV', fileOf('My plots.csv', `\uFEFFname;side;area\r\n${rows.join('\r\n')}`));
    await see('20 rows', dialog());
    await button('Continue').click();
    await dialog().getByLabel('scripted').uncheck();
    await dialog().getByLabel('Candidates').fill('1');
    await see(/Expect about 1 call.*\$0\.0/, dialog());
    await confirm('Start');
    await seeStatus('completed');
    await see('error in area');
    await see('area = 3 * side^2', region('Formulas'));
    await see('The seed has');
    expect(await download(link('Download best'))).toContain('x.side ** 2');
    await link('Problems').click();
    await see(/Held out: .*, the seed /, region('Recent searches'));
  });

  it('keeps a large upload, added data and the edits of two tabs over a reload', async () => {
    await page.goto('/new');
    await button('seed.ts').waitFor();
    await upload(
      'Choose a file',
      fileOf('big.zip', zipOf({ ...problemNamed('big'), 'data/big.txt': 'x'.repeat(6e6) })),
    );
    await see('name: big');
    await upload('Choose a file', fileOf('table.zip', zipOf({ 'table.csv': 'a,b\n1,2\n' })));
    await button('Fit a formula to it').waitFor();
    await see('Your draft is kept');

    const other = await secondTab('/new');
    const otherHands = handsOn(() => other);
    await otherHands.button('seed.js').click();
    await otherHands.type('seed.js', programOf(77));
    await otherHands.see('Your draft is kept');
    await other.close();
    await button('seed.js').click();
    await see('return 77;');
    await button('evaluate.js').click();
    await type(
      'evaluate.js',
      'export const evaluate = (p, { data }) => p.guess() + data.text("big.txt").length + data.csv("table.csv")[0].b;',
    );
    await see('Your draft is kept');

    await page.reload();
    await button('Test run').click();
    await see('6000079', region('Result'));
    await button('seed.js').click();
    await type('seed.js', programOf(1));
    await see('The files have changed');
    expect(await page.getByText('6000079').count()).toBe(0);
  });

  it('marks the line of each slip in an evaluator', async () => {
    await page.goto('/new');
    await button('evaluate.ts').click();
    const evaluator =
      '// Scores it.\nexport function evaluate(program) {\n  const value = program.approximate(1);\n  return { score: value };\n}\n';
    for (const [right, wrong, marked] of [
      ['score: value', 'score: valeu', 'valeu'],
      ['score:', 'scor:', 'scor:'],
      ['export ', '', 'function evaluate'],
      ['approximate', 'aproximate', 'aproximate'],
    ]) {
      await type('evaluate.ts', evaluator.replace(right, wrong));
      await button('Test run').click();
      await see(marked, page.locator('.cm-line:has(.cm-lintRange-error)'));
    }
    expectComplaints(/status of 422/);
  });

  it('puts an earlier text back in force, and keeps a typed program past Esc', async () => {
    await service.client.submit({ files: problemNamed('again') });
    await service.client.submit({ files: { ...problemNamed('again'), 'seed.js': programOf(2) } });
    await page.goto('/problems/again');
    await link('Edit').click();
    await button('seed.js').click();
    await type('seed.js', programOf(0));
    await button('Save a new version').click();
    await see('as version 3');
    expect(await service.client.problem('again')).toMatchObject({ version: 3, seedScore: 1000 });

    await button('Score a program').click();
    await type('seed.js', programOf(958), dialog());
    await button('Done').press('Escape');
    await button('Score a program').click();
    await button('Score', dialog()).click();
    await see('42', dialog().getByRole('status'));
    await type('seed.js', programOf(1), dialog());
    await dialog().getByRole('status').waitFor({ state: 'detached' });
  });

  it('doubts a best that is worse on held-out data, and lets a finished search be steered and continued', async () => {
    const evaluator = `export const evaluate = (p, { split }) => Math.abs((split === 'test' ? 0 : 1000) - p.guess());`;
    await service.client.submit({ files: { ...problemNamed('overfit'), 'evaluate.js': evaluator } });
    const request = { problem: 'overfit', strategy: 'best-of-n', models: ['scripted'], concurrency: 1 };
    const { id } = await service.search({ ...request, budget: { candidates: 3, targetScore: 999 } });
    for (const view of ['/problems/overfit', '/searches', `/searches/${id}`]) {
      await page.goto(view);
      await see('Worse on held-out data');
    }
    expect(await page.locator('dl .good').count()).toBe(0);

    await choose('Inject a program');
    await type('seed.js', programOf(900), dialog());
    await confirm('Inject');
    await see('900 better than the seed', page.locator('.workspace'));
    await see('no parent', region('How the best was found'));
    await button('Exclude').click();
    await confirm('Exclude');
    await page.getByRole('img', { name: 'The best so far is 999.' }).waitFor();
    await button('Undo the exclusion').click();
    await page.getByRole('img', { name: 'The best so far is 100.' }).waitFor();
    expect((await service.client.problem('overfit')).best.score).toBe(100);

    await page.setViewportSize({ width: 375, height: 720 });
    const { x, width } = await button('Close the candidate').boundingBox();
    expect(x + width).toBeLessThanOrEqual(375);
    await button('Close the candidate').click();
    await (await page.context().newCDPSession(page)).send('Emulation.setTouchEmulationEnabled', { enabled: true });
    await see('Pinch to zoom');
    await button('Continue').click();
    await dialog().getByLabel('Candidates').fill('1');
    await see('the search has used 1.', dialog());
    await dialog().getByLabel('Candidates').fill('2');
    await confirm('Resume');
    await see('2 of 2 candidates');
    expect((await service.ended(id)).budget).toEqual({ candidates: 2 });

    await service.client.submit({
      files: { ...problemNamed('overfit'), 'evaluate.js': 'export const evaluate = (p) => 1 + p.guess() / 1e14;' },
    });
    await page.goto('/problems/overfit?tab=versions');
    await button('Score earlier bests under the newest').click();
    await see('Its programs are scored.');
    expect(await page.locator('body').innerText()).not.toContain('NaN');
    await link('overfit v2').click();
    await see(/^1\.0000$/, region('Leaderboard').getByRole('row', { name: 'more that tie' }));
  });

  it('guides the very next prompt, gives it back with the tab, and forks with guidance and settings', async () => {
    const id = await waitingSearch('guess', { concurrency: 2, settings: { repairs: 3 } });
    await until(async () => (await service.client.search(id)).usage.calls === 2);
    await service.post(`/searches/${id}/guidance`, { text: 'Think of primes.' });
    const other = await secondTab(`/searches/${id}`);
    const otherHands = handsOn(() => other);
    await otherHands.button('Answer a prompt').click();
    await otherHands.see('Think of primes.', otherHands.dialog());
    const take = async () => (await service.post('/external/prompts', { search: id, wait: 30 })).body;
    await take();
    await other.goto('about:blank');
    const { lease } = await take();
    await service.post(`/external/prompts/${lease}`, { reply: replyWith(331, 'A prime.') });

    await page.goto(`/searches/${id}?candidate=1`);
    await button('Answer a prompt').click();
    await dialog().getByRole('textbox').fill('No program.');
    await confirm('Send the reply');
    await see('Sent, but candidate 2 got no score');

    await button('Fork').click();
    await dialog().getByText('The first prompt').click();
    await see(/Think of primes\.[^]*return 331;/, dialog());
    await confirm('Start the fork');
    await see('Guidance: Think of primes.');
    await see('forked from');
    const fork = await service.client.stop(searchInAddress());
    expect(fork.settings).toEqual((await service.client.stop(id)).settings);
    await link('Activity').click();
    await see('Tries at fixing a failed child');
    await isAccessible();
  });

  it('says when calls fail, when a search is deleted, and when another tab signs out', async () => {
    isDown = true;
    const id = await waitingSearch('guess', { strategy: 'funsearch', models: ['scripted'], concurrency: 2 });
    const [{ data }] = (await service.all(`/searches/${id}/history`)).filter(({ type }) => type === 'warning');
    await page.goto(`/searches/${id}`);
    await see(data.message);
    await see(/keep failing.*Out of order/, page.getByRole('alert'));
    excuseComplaints(/status of 40[14]/);
    await service.remove(`/searches/${id}`);
    isDown = false;
    await see('This search has been deleted');

    const other = await secondTab('/workers');
    await button('Sign out', other).click();
    await page.getByLabel('Access token').waitFor();
  });

  it('shows a page while the service starts, and moves on by itself', async () => {
    const listener = await listen({ host: '127.0.0.1', port: 0 });
    onTestFinished(() => listener.close());
    const tab = await secondTab(listener.url);
    await see('Ramify is starting', tab.getByRole('main'));
    listener.serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('Ready'));
    await see('Ready', tab);
  });
});
