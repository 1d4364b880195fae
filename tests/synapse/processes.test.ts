// Several processes on one store, and processes that are killed.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { startServer } from '../support/mcp.js';
import { eventually } from '../support/waiting.js';
import { cli, ENTRY, newStore, openSynapse, openTasks } from './synapse.js';

const tableName = 'tasks';
const ADD_ROW = { capability: 'database.row.create', arguments: { tableName, data: {} } };

async function act(server, action, input) {
  const reply = await (await server.post('/api', { action, ...input })).json();
  if (!reply.ok) throw new Error(reply.error.message);
  return reply.data;
}

async function titles(app) {
  return (await app.databaseRowList({ tableName, limit: 10_000 })).rows.map(({ title }) => title);
}

function isLocked(env) {
  const store = new Sqlite(join(env.SYNAPSE_DATA_DIR, 'data.db'), { timeout: 0 });
  try {
    return !store.exec('BEGIN IMMEDIATE');
  } catch {
    return true;
  } finally {
    store.close();
  }
}

test('processes that all find the folder empty make one store between them', async () => {
  const env = newStore();
  const names = ['a', 'b', 'c', 'd'];
  await Promise.all(
    names.map((name) => cli(env, 'database', 'table', 'create', name, '--columns', '[]')),
  );
  const { app } = openSynapse(env);
  expect([
    (await app.databaseTableList()).rows.map(({ name }) => name),
    (await app.databaseLogList()).total,
  ]).toEqual([names, 4]);
});

test('a CLI and a server write at once, and nothing is lost', async () => {
  const { app, env } = await openTasks();
  const server = await startServer(ENTRY, env);
  const written = [];
  let isCliBusy = true;
  const byServer = async (lane) => {
    for (let n = 0; isCliBusy && n < 2000; n++) {
      await act(server, 'database.row.create', {
        tableName,
        data: { title: `server ${lane} ${n}` },
      });
      written.push(`server ${lane} ${n}`);
    }
  };
  const byCli = async (lane) => {
    for (const title of [1, 2, 3].map((n) => `cli ${lane} ${n}`)) {
      await cli(env, 'database', 'row', 'create', tableName, '--data', JSON.stringify({ title }));
      written.push(title);
    }
  };
  const commands = Promise.all([1, 2].map(byCli)).finally(() => {
    isCliBusy = false;
  });
  await Promise.all([commands, ...[1, 2, 3].map(byServer)]);
  expect((await titles(app)).sort()).toEqual(written.sort());
  expect((await app.databaseLogList()).total).toBe(written.length + 1);
  expect(await server.stop()).toBe(0);
});

test('a server killed mid-write loses no acknowledged row, and leaves no change half made or half logged', async () => {
  const { app, env, read } = await openTasks();
  const acknowledged = [];
  for (const round of [1, 2, 3]) {
    // Closed, so that each server recovers the files by itself.
    await app.close();
    const server = await startServer(ENTRY, env);
    const write = async (lane) => {
      for (let n = 0; ; n++) {
        const title = `${round} ${lane} ${n}`;
        await act(server, 'database.rows.create', { tableName, data: Array(5).fill({ title }) });
        if (acknowledged.push(title) === round * 40) server.child.kill('SIGKILL');
      }
    };
    await Promise.allSettled([1, 2, 3, 4, 5, 6, 7, 8].map(write));
    expect(await server.exited).toBe('SIGKILL');
  }
  const batches = await read('SELECT title, count(*) AS size FROM tasks GROUP BY 1');
  expect(batches.map(({ title }) => title)).toEqual(expect.arrayContaining(acknowledged));
  expect(new Set(batches.map(({ size }) => size))).toEqual(new Set([5]));
  expect((await app.databaseLogList()).total).toBe(batches.length + 1);
  expect(await read('SELECT * FROM pragma_integrity_check')).toEqual([{ integrity_check: 'ok' }]);
});

test('a runaway statement dies with its server', async () => {
  const { env } = await openTasks();
  const server = await startServer(ENTRY, {
    ...env,
    MCP_ACCESS: 'high',
    SYNAPSE_SQL_TIMEOUT_MS: '25000',
  });
  const sql =
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO tasks (points) SELECT count(*) FROM n';
  const runaway = act(server, 'database.sql.execute', { sql }).catch(() => 'no answer');
  await eventually(() => isLocked(env)).toBe(true);
  expect(await act(server, 'database.row.count', { tableName })).toEqual({ total: 0 });
  server.child.kill('SIGKILL');
  expect(await runaway).toBe('no answer');
  await eventually(() => isLocked(env)).toBe(false);
});

test('two servers notice the tasks of a third process, and fire each run once', async () => {
  const { app, env } = await openTasks();
  const servers = await Promise.all([startServer(ENTRY, env), startServer(ENTRY, env)]);
  expect((await app.schedulerRuntimeInspect()).servers).toHaveLength(2);
  for (let n = 0; n < 40; n++) await app.schedulerTaskCreate({ ...ADD_ROW, cron: '* * * * * *' });
  await eventually(async () => (await app.schedulerRunList()).total).toBeGreaterThanOrEqual(80);
  expect(await Promise.all(servers.map((server) => server.stop()))).toEqual([0, 0]);
  const { rows, total } = await app.schedulerRunList({ limit: 10_000 });
  expect(new Set(rows.map(({ status }) => status))).toEqual(new Set(['succeeded']));
  expect(new Set(rows.map(({ taskId, scheduledAt }) => `${taskId} ${scheduledAt}`)).size).toBe(
    total,
  );
  expect(await app.databaseRowCount({ tableName })).toEqual({ total });
});

test('a task survives a kill, and its interrupted run is recorded and not repeated', async () => {
  const { app, env } = await openTasks();
  const runs = async () => (await app.schedulerRunList()).rows.reverse();
  await app.schedulerTaskCreate({ ...ADD_ROW, intervalSeconds: 1 });
  const lock = new Sqlite(join(env.SYNAPSE_DATA_DIR, 'data.db')).exec('BEGIN IMMEDIATE');
  const first = await startServer(ENTRY, env);
  await eventually(runs).toMatchObject([{ status: 'running' }]);
  first.child.kill('SIGKILL');
  await first.exited;
  lock.close();

  const second = await startServer(ENTRY, env);
  await eventually(async () => (await runs()).slice(0, 2)).toMatchObject([
    { status: 'interrupted' },
    { status: 'succeeded' },
  ]);
  await second.stop();
  const [interrupted, ...later] = await runs();
  expect(later.map(({ scheduledAt }) => scheduledAt)).not.toContain(interrupted.scheduledAt);
  expect(await app.databaseRowCount({ tableName })).toEqual({ total: later.length });
});
