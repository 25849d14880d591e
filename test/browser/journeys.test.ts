import { strToU8, zipSync } from 'fflate';
import { rm } from 'node:fs/promises';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { chromiumPath } from '../support/browser.ts';
import { startModelServer } from '../support/model-server.ts';
import { lacks } from '../support/outside.ts';
import { until } from '../support/service.ts';
import { openApp, TOKEN } from './app.ts';
import { handsOn } from './hands.ts';
import { HOSTILE, hostileProblem, problemNamed, programOf, replyWith, writeFolder } from './props.ts';

describe.skipIf(lacks('Chromium', chromiumPath))('the browser app', () => {
  let page, service, relay;
  let guess = 0;
  const app = openApp(() => (++guess % 4 === 0 ? 'No program this time.' : replyWith(guess, `Try ${guess}.`)));
  const { expectComplaints, excuseComplaints, waitingSearch } = app;
  const hands = handsOn(() => page);
  const { button, link, region, dialog, see, seeRow, seeStatus, seeTreeOf, isAccessible, searchInAddress } = hands;
  const { confirm, choose, type, tabTo, download } = hands;

  beforeEach(() => void ({ page, service, relay } = app));

  it('creates a problem in the editor, with an error shown at its line and the draft kept', async () => {
    await page.goto('/');
    await see('circle-packing-26');
    await isAccessible();
    await link('New problem').click();
    await button('seed.ts').click();
    await type('seed.ts', '// A slip of the pen.\nexport function approximate(x) {\n  return x +* 2;\n}\n');
    await button('problem.yaml').click();
    await button('Test run').click();
    await see(/seed\.ts:3/, page.getByRole('alert'));
    await see('return x +* 2;', page.locator('.cm-line:has(.cm-lintRange-error)'));
    expectComplaints(/status of 422/);

    await page.reload();
    await button('seed.ts').click();
    await see('A slip of the pen');
    await type('seed.ts', 'export const approximate = (x) => 0.6 * x;\n');
    await button('Test run').click();
    await see('Degenerate programs');
    await isAccessible();
    await button('Create the problem').click();
    await see('No entries yet');
    expect((await service.client.problem('my-problem')).seed.files).toEqual({
      'seed.ts': 'export const approximate = (x) => 0.6 * x;\n',
    });
  });

  it('takes a dropped zip, a chosen folder as its next version, and a template; then deletes the problem', async () => {
    const files = Object.entries(problemNamed('dropped')).map(([path, text]) => [`dropped/${path}`, strToU8(text)]);
    const zip = zipSync({ ...Object.fromEntries(files), 'dropped/data/raw.bin': Uint8Array.of(0, 255, 7) });
    await page.goto('/new');
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(bytes)], 'dropped.zip'));
        return transfer;
      },
      [...zip],
    );
    await page.getByRole('textbox', { name: 'problem.yaml' }).dispatchEvent('drop', { dataTransfer });
    await see('name: dropped');
    await button('Create the problem').click();
    await see('No entries yet');
    expect((await service.client.problem('dropped')).files).toContainEqual({
      path: 'data/raw.bin',
      bytes: 3,
      text: false,
    });

    await choose('Use as a template');
    await see('name: my-dropped');
    const folder = await writeFolder({ ...problemNamed('dropped'), 'seed.js': programOf(7) });
    await page.locator('input[webkitdirectory]').setInputFiles(folder);
    await see('name: dropped');
    await button('Create the problem').click();
    await see('There is a problem named "dropped" already.', dialog());
    expectComplaints(/status of 409/);
    await confirm('Replace');
    await see('as version 2');
    await rm(folder, { recursive: true });
    await link('Versions').click();
    await seeRow('Version 2 shown 993');
    await link('Files').click();
    await see('return 7;');

    await button('Score a program').click();
    await type('seed.js', programOf(958), dialog());
    await button('Score', dialog()).click();
    await see('42', dialog().getByRole('status'));
    await confirm('Done');
    await choose('Delete the problem');
    await confirm('Delete');
    expect((await service.get('/problems/dropped')).status).toBe(404);
  });

  it('starts a search, watches it, continues it, inspects the winner and downloads it', async () => {
    await page.goto('/problems/guess');
    await button('Start a search').click();
    await dialog().getByRole('combobox', { name: 'Strategy' }).selectOption('best-of-n');
    await dialog().getByLabel('Candidates').fill('8');
    await see('The search ends at 8 candidates.');
    await see('The first prompt');
    await isAccessible();
    await confirm('Start');
    await seeStatus('completed');
    await seeTreeOf(9);
    await button('Continue').click();
    await dialog().getByLabel('Candidates').fill('12');
    await confirm('Resume');
    await seeTreeOf(13);
    await seeStatus('completed');
    await page.getByLabel('Failures').uncheck();
    await seeTreeOf(10);

    const { best } = await service.ended(searchInAddress());
    const winner = await service.client.candidate(best.id);
    await see(`${1000 - best.score} better`, region('How the best was found'));
    await region('How the best was found').getByText('Diff').click();
    await see(`return ${1000 - best.score};`, region('How the best was found').locator('.cm-changedLine'));
    const code = await download(link('Download best'));
    expect(code).toBe(winner.code);
    expect((await service.post('/problems/guess/evaluations', { code })).body.score).toBe(best.score);

    await page.getByRole('application').press('ArrowRight');
    const pane = region(`Candidate ${winner.number}`);
    await button('Copy the code', pane).click();
    await button('Copied', pane).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(winner.code);
    await link('Diff', pane).click();
    await see('return 0;', pane.locator('.cm-deletedChunk'));
    await isAccessible();
    await link('Prompt', pane).click();
    await page.reload();
    expect(await pane.getByRole('group', { name: 'Reply' }).textContent()).toBe(winner.reply);
    await link('Results', pane).click();
    await see(winner.feedback, pane);
    await page.getByRole('application').press('ArrowLeft');
    await region('Candidate 0').waitFor();
    await page.keyboard.press(']');
    await region('Candidate 1').waitFor();
    await page.keyboard.press('Escape');
    await region('Candidate 1').waitFor({ state: 'detached' });

    await link('Insights').click();
    await see('scripted', region('Results by model'));
    await region('MAP-Elites grid')
      .getByRole('link', { name: `Candidate ${winner.number},` })
      .waitFor();
    await region('Pareto front').getByRole('img').waitFor();
    await isAccessible();
    await link('Candidates').click();
    await page.getByLabel('Filter by status').selectOption('unusable');
    await see('3 rows');
    await link('Calls').click();
    await page
      .getByRole('link', { name: /^Call \d/ })
      .first()
      .click();
    await see('Guess the number.');

    await link('guess v1').click();
    await seeRow(new RegExp(`^1 ${best.score} `), region('Leaderboard'));
    await see(`${best.score - 5} short of the published 5`);
    await see('another game', region('Published on other data sets'));
    await isAccessible();
  });

  it('steers: answers a prompt, guides, injects, excludes, pauses, forks, stops and deletes', async () => {
    const id = await waitingSearch('guess');
    await page.goto(`/searches/${id}`);
    await choose('Give guidance');
    await dialog().getByRole('textbox').fill('Think of round numbers.');
    await confirm('Save');
    await see('Guidance: Think of round numbers.');

    await button('Answer a prompt').click();
    await see('Guess the number.', dialog());
    await dialog().getByRole('textbox').fill(replyWith(400, 'A typed guess.'));
    await page.reload();
    await button('Answer a prompt').click();
    await isAccessible();
    await confirm('Send the reply');
    await see('A typed guess.', region('How the best was found'));
    await button('Answer a prompt').click();
    await see('Think of round numbers.', dialog());
    await confirm('Cancel');

    await choose('Inject a program');
    await type('seed.js', programOf(900), dialog());
    await confirm('Inject');
    await see('900 better than the seed');
    await button('Exclude').click();
    await confirm('Exclude');
    await see('400 better than the seed');
    await page.getByRole('img', { name: 'The best so far is 600.' }).waitFor();

    await button('Pause').click();
    await seeStatus('paused');
    await button('Resume').click();
    await seeStatus('running');
    await link('Activity').click();
    await see('exclude', region('History'));

    await page.keyboard.press('b');
    await see('A typed guess.');
    await button('Fork').click();
    await confirm('Start the fork');
    await see('forked from');
    const fork = searchInAddress();
    await page.getByRole('img', { name: 'Chart of 1 score. The best so far is 600.' }).waitFor();
    await button('Stop').click();
    await confirm('Stop');
    await seeStatus('stopped');
    // A read that is already on its way may arrive after the deletion.
    excuseComplaints(new RegExp(`status of 404 .*${fork}`));
    await choose('Delete the search');
    await confirm('Delete');
    await region('Leaderboard').waitFor();
    expect((await service.get(`/searches/${fork}`)).status).toBe(404);
    await service.client.stop(id);
  });

  it('shows a dropped connection, and catches up after it and after being hidden', async () => {
    const id = await waitingSearch('guess');
    const inject = (guess) => service.post(`/searches/${id}/inject`, { code: programOf(guess) });
    const setHidden = (hidden) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, hidden);
    await page.goto(`/searches/${id}`);
    await seeTreeOf(1);

    relay.cut();
    await see('Connection lost');
    await inject(300);
    await until(async () => (await service.client.search(id)).best.score === 700);
    relay.restore();
    await seeTreeOf(2);
    await see('300 better than the seed');
    await page.getByText('Connection lost').waitFor({ state: 'detached' });

    await until(() => relay.streams() === 2);
    await setHidden(true);
    await until(() => relay.streams() === 0);
    await inject(500);
    await setHidden(false);
    await seeTreeOf(3);
    await see('500 better than the seed');
    expectComplaints(/net::ERR_/);
    await service.client.stop(id);
  });

  it('compares strategies, and lists the settings in which they differ', async () => {
    await page.goto('/problems/guess');
    await button('Compare strategies').click();
    await dialog().getByLabel('Searches of each').fill('2');
    await dialog().getByLabel('Candidates').fill('4');
    await button('Add a variant with other settings').click();
    await dialog().getByLabel('Settings to lay over').fill('{ "repairs": 7 }');
    await see('Expect about 24 calls');
    await isAccessible();
    await confirm('Start 6 searches');
    await see(/No (clear )?winner/);
    await see('Bands are 95% intervals');
    await seeRow(/repairs \d 7 0/, region('Settings that differ'));
    await isAccessible();
    await link('Choose other searches').click();
    await button('By search').click();
    await region('Searches').getByRole('checkbox', { checked: true }).first().click();
    await until(async () => (await region('Final scores').getByRole('rowheader').count()) === 5);
  });

  it('pauses, resumes and stops a whole comparison, which has no final scores meanwhile', async () => {
    const request = { problem: 'guess', strategies: ['default'], seeds: 1, models: ['external'], budget: { calls: 9 } };
    await page.goto(`/compare?comparison=${(await service.client.compare(request)).id}`);
    await button('Pause all').click();
    await see('Scores so far');
    await button('Resume all').click();
    await button('Stop all').click();
    await confirm('Stop');
    await see('No verdict: 2 of the 2 searches');
  });

  it('keeps hostile text and pictures inert, on a phone in the dark', async () => {
    await page.setViewportSize({ width: 375, height: 720 });
    await page.emulateMedia({ colorScheme: 'dark' });
    await service.client.submit({ files: hostileProblem(relay.url) });
    const id = await waitingSearch('hostile');
    await service.post(`/searches/${id}/guidance`, { text: HOSTILE });
    const { body } = await service.post('/external/prompts', { search: id, wait: 60 });
    await service.post(`/external/prompts/${body.lease}`, { reply: replyWith(1, HOSTILE) });
    await until(async () => (await service.client.search(id)).best.score === 999);

    const views = ['/', '/problems/hostile', `/searches/${id}`, `/searches/${id}?tab=activity`];
    for (const view of [...views, ...['prompt', 'results'].map((pane) => `/searches/${id}?candidate=1&pane=${pane}`)]) {
      await page.goto(view);
      await see('<img src=x', view.includes('pane') ? region('Candidate 1').getByRole('group') : page);
      expect(await page.locator('body script, img[src="x"], a[href^="javascript"], foreignObject').count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(375);
      if (!view.includes('tab') && !view.includes('prompt')) await isAccessible();
    }
    await page.getByRole('img', { name: "The evaluator's picture" }).evaluate((image) => image.decode());

    // Opened by itself, the picture is a document, and only the service's policy holds its script back.
    await page.goto(`/api/v1/candidates/${id}-1/picture`);
    expectComplaints(/Content Security Policy|sandboxed/);
    expect(relay.paths).not.toContain('/stolen');
    await service.client.stop(id);
  });

  it('adds a model, fixes its key, and removes it', async () => {
    const provider = await startModelServer(({ headers }) =>
      headers.authorization === 'Bearer sk-right-123' ? 'ready' : { status: 401, body: { error: 'Bad key' } },
    );
    onTestFinished(() => provider.close());
    const card = region('org/coder');
    await page.goto('/models');
    await button('Add a model').click();
    await page.getByLabel('Provider').selectOption('vllm');
    await page.getByLabel('Base URL').fill(provider.url);
    await page.getByLabel('API key').fill('sk-wrong-123');
    await page.getByRole('textbox', { name: 'Model', exact: true }).fill('org/coder');
    await page.getByText('Name, prices and context size').click();
    await page.getByLabel('Input price').fill('0.5');
    await page.getByLabel('Output price').fill('2');
    await isAccessible();
    await confirm('Save and try');
    await see('refused the key', card);
    await see('$0.5 in and $2 out', card);

    await button('Change key', card).click();
    await page.getByLabel('API key').fill('sk-right-123');
    await confirm('Save and try');
    await see('It answered "ready"', card);
    await isAccessible();
    await button('Remove model', card).click();
    await confirm('Remove');
    await card.waitFor({ state: 'detached' });
  });

  it('shows a stranger the leaderboards only, signs them in, and lists the workers', async () => {
    await page.context().clearCookies();
    await page.goto('/problems/guess');
    await see('Someone', region('Leaderboard'));
    expect(await button('Start a search').count()).toBe(0);
    await page.goto('/workers');
    await page.getByLabel('Token').fill('wrong');
    await page.keyboard.press('Enter');
    await see('unknown', page.getByRole('alert'));
    expectComplaints(/status of 401/);
    await isAccessible();
    await page.getByLabel('Token').fill(TOKEN);
    await page.keyboard.press('Enter');
    await see('isolate', region('Scoring'));

    await button('Switch to the dark theme').click();
    await page.goto('/searches/nothing');
    await see('Could not load this search');
    expectComplaints(/status of 404/);
    expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
    await button('Sign out').click();
    await page.getByLabel('Token').waitFor();
    expect(await page.context().cookies()).toEqual([]);
  });

  it('starts a search by keyboard alone, and says that no model is in use', async () => {
    const press = async (target, key = 'Enter') => {
      await tabTo(target);
      await page.keyboard.press(key);
    };
    await page.goto('/');
    await press(link('Skip to the content'));
    await tabTo(page.getByRole('searchbox'));
    await page.keyboard.type('guess the');
    await press(region('All problems').getByRole('link', { name: /^guess/ }));
    await press(button('Start a search'));
    await press(dialog().getByLabel('scripted'), 'Space');
    await see('No model is in use', dialog());
    await tabTo(dialog().getByLabel('Candidates'));
    await page.keyboard.type('3\n');
    await seeStatus('completed');
    await see((await service.client.search(searchInAddress())).notice);
    await press(page.getByRole('application'), 'ArrowRight');
    await region(/^Candidate \d/).waitFor();
  });

  it('starts a search with an agent, and shows its transcript and that its cost is unknown', async () => {
    const take = (wait) =>
      service.post('/external/prompts', { agent: { name: 'helper', priced: false }, tools: true, wait });
    await take(0);
    await page.goto('/problems/guess');
    await button('Start a search').click();
    await dialog().getByLabel('scripted').uncheck();
    await dialog().getByLabel('helper (coding agent, cost unknown)').check();
    await see('The search ends at 20 candidates.');
    expect(await dialog().getByLabel('Candidates').inputValue()).toBe('20');
    await dialog().getByRole('combobox', { name: 'Strategy' }).selectOption('best-of-n');
    await dialog().getByLabel('Candidates').fill('1');
    await see('cannot be told beforehand', dialog());
    await confirm('Start');
    const { lease } = (await take(60)).body;
    await see('1 call');
    expect(await page.getByText('$0').count()).toBe(0);

    const transcript = [
      { kind: 'run', text: '.ramify/score', output: HOSTILE },
      { kind: 'edit', text: 'seed.js' },
    ];
    const usage = { inputTokens: 900, outputTokens: 100, usd: null, estimated: false };
    const progress = { transcript, usage, changes: { 'seed.js': programOf(7) } };
    await service.post(`/external/prompts/${lease}`, { reply: 'Seven.', progress });
    await see('cost unknown');
    await page.goto(`/searches/${searchInAddress()}?candidate=1`);
    await see('at an unknown cost');
    await link('Transcript').click();
    await see(HOSTILE, page.getByRole('list', { name: 'Transcript' }));
    await isAccessible();
  });
});
