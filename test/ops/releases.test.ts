/** Every release opens the data of each earlier one, and keeps its API. `record-release.ts` makes the fixtures. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { migrations } from '../../server/store/migrations.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, usingModel } from '../support/service.ts';
import { breaches } from './breaches.ts';
import { numbered } from './support.ts';

const ROOT = join(import.meta.dirname, '../fixtures/releases');

describe.for(readdirSync(ROOT))('release %s', (release) => {
  const read = (name) => readFileSync(join(ROOT, release, name));
  const json = (name) => JSON.parse(read(name));
  let model, api;

  beforeAll(async () => {
    model = await startModelServer(numbered);
    api = await startService(usingModel(model));
  });
  afterAll(async () => {
    await api?.close();
    await model?.close();
  });

  // A database of that release is brought up to date by the very migrations that bring its backup up to date.
  test('its migrations are unchanged', () => {
    const recorded = json('migrations.json');
    const now = migrations().map(({ folderMillis: time, hash }) => ({ time, hash }));
    expect(now.slice(0, recorded.length)).toEqual(recorded);
  });

  test('its data reads as it did, and its searches go on', async () => {
    const { searches } = await api.client.json('POST', '/restore', { body: read('backup.jsonl.gz') });
    for (const [path, answer] of Object.entries(json('answers.json')))
      expect((await api.get(path)).body, path).toMatchObject(answer);

    const recorded = Object.entries(json('answers.json')).filter(([path]) => /^\/searches\/\w+$/.test(path));
    expect(searches.toSorted()).toEqual(recorded.map(([, { id }]) => id));
    // A search by an agent could not go on without it.
    for (const [, { id }] of recorded.filter(([, { models }]) => !models.includes('scripted-agent'))) {
      const candidates = (await api.client.search(id)).usage.candidates + 3;
      await api.client.resume(id, { candidates });
      expect(await api.ended(id)).toMatchObject({ status: 'completed', usage: { candidates } });
    }
  });

  test('its API is honoured', async () => {
    expect(breaches(json('openapi.json'), (await api.get('/openapi.json')).body)).toEqual([]);
  });
});

test('a breach of an API is noticed, and an addition is none', () => {
  const recorded = () => JSON.parse(readFileSync(join(ROOT, '0.1.0/openapi.json')));
  const later = recorded();
  const { Worker, ForkRequest } = later.components.schemas;
  Worker.properties.added = ForkRequest.properties.added = { type: 'string' };
  expect(breaches(recorded(), later)).toEqual([]);

  delete later.paths['/api/v1/health'];
  delete Worker.properties.host;
  Worker.properties.busy.type = ['integer', 'null'];
  ForkRequest.required = [...(ForkRequest.required ?? []), 'added'];
  expect(breaches(recorded(), later).sort()).toEqual([
    'get /api/v1/health is gone',
    'get /api/v1/workers 200.items[].busy differs in the type null',
    'get /api/v1/workers 200.items[].host is gone',
    'post /api/v1/candidates/{id}/fork request.added differs in whether it is required',
  ]);
});
