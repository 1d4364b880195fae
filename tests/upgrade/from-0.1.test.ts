// What users stored with version 0.1.0 opens whole. Everything in 0.1.0/ was made by running that
// version (commit 9cbd0ff): a project after `init`, edits and `generate`, with the requests that
// its app sent, and a Synapse store, dumped as SQL, with the answers that it gave. Never update
// them.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Sqlite from 'better-sqlite3';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { app as synapse } from '../../generated/synapse/app.js';
import { host } from '../../runtime/current-host.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { buildApp, ROOT, read, scratchProject } from '../support/project.js';
import { eventually } from '../support/waiting.js';
import { openOldStore } from './old-store.js';

const OLD = join(ROOT, 'tests/upgrade/0.1.0');
afterEach(() => void vi.restoreAllMocks());

test('a manifest and its name lock give the same names and requests, and stay as they are', async () => {
  const project = scratchProject();
  cpSync(join(OLD, 'project'), project, { recursive: true });
  await buildApp(project, 'shop');
  for (const file of ['manifests/shop/app.yaml', 'manifests/shop/names.lock.json'])
    expect(read(project, file)).toBe(read(join(OLD, 'project'), file));

  const api = await mockApi(() => ({ json: [] }));
  const { createService } = await import(
    pathToFileURL(join(project, 'build/shop/service.mjs')).href
  );
  const shop = createService({ env: { BASE_URL: api.origin, TENANT_ID: 'acme' } });
  onTestFinished(() => shop.close());
  for (const { method, input, request } of JSON.parse(read(OLD, 'requests.json'))) {
    await shop[method](input);
    const sent = api.requests.pop();
    const parts = [sent.method, sent.url, sent.headers['x-tenant-id'], String(sent.body)];
    expect(parts.filter(Boolean).join(' ')).toBe(request);
  }
  expect(shop.cartCartPurge).toBeUndefined();
});

describe('a Synapse store', () => {
  test('gives the same answers', async () => {
    const { app } = openOldStore(OLD);
    for (const { method, input, answer } of JSON.parse(read(OLD, 'synapse/answers.json')))
      expect(await app[method](input)).toEqual(answer);
  });

  test('goes on with its ids and its log, however old that is', async () => {
    const { app, env } = openOldStore(OLD);
    const log = new Sqlite(join(env.SYNAPSE_DATA_DIR, 'changes.db'));
    log.exec("UPDATE entry SET time = '2020-01-01T00:00:00.000Z'").close();
    const tableName = 'tasks';
    expect((await app.databaseRowCreate({ tableName, data: { título: 'New' } })).rowId).toBe(4);
    expect(
      (await app.databaseLogList({ tableName })).rows.map((entry) => entry.capability),
    ).toEqual(
      ['row.create', 'table.rename', 'row.delete', 'rows.create', 'table.create'].map(
        (name) => `database.${name}`,
      ),
    );
  });

  test.each([
    ['ana-0123456789abcdef name=ana', ['Daily', 'Hourly']],
    ['', ['Daily', 'Hourly']],
    ['bo-0123456789abcdef name=bo', ['Daily']],
  ])('with the tokens %j runs the tasks %j', async (MCP_BEARER_TOKEN, fired) => {
    const { app, env, rows } = openOldStore(OLD);
    const { rows: tasks } = await app.schedulerTaskList({ enabled: true });
    const lastDue = Math.max(...tasks.map(({ nextRunAt }) => Date.parse(nextRunAt)));
    vi.spyOn(Date, 'now').mockReturnValue(lastDue);
    vi.spyOn(host, 'log').mockImplementation(() => {});
    const runtime = new Runtime(synapse, { ...env, MCP_BEARER_TOKEN });
    onTestFinished(() => runtime.close());
    await runtime.startServing();
    const notes = async () => (await rows('notes', { offset: 2 })).map(({ text }) => text).sort();
    await eventually(notes).toEqual(fired);
    expect((await app.schedulerRuntimeInspect()).revokedTasks).toBe(2 - fired.length);
  });
});
