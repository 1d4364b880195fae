// The clock is set by hand, and the timers are real.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import createSchedulerDomain from '../../domains/scheduler/index.js';
import { app as synapse } from '../../generated/synapse/app.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { once } from '../../runtime/core/once.js';
import { toJsonText } from '../../runtime/core/result.js';
import { Runtime } from '../../runtime/runtime.js';
import { eventually, until } from '../support/waiting.js';
import { expectRefusal, openSynapse, openTasks } from './synapse.js';

const NOW = '2030-03-30T12:00:00.000Z';
const taskId = 'task:1';
const ADD_ROW = {
  capability: 'database.row.create',
  arguments: { tableName: 'tasks', data: { title: 'tick' } },
};
const after = (seconds) => new Date(Date.parse(NOW) + seconds * 1000).toISOString();

const setClock = (time) => void vi.spyOn(Date, 'now').mockReturnValue(Date.parse(time));
beforeEach(() => setClock(NOW));
afterEach(() => void vi.restoreAllMocks());

async function serve(env) {
  const runtime = new Runtime(synapse, {
    AUDIT_LOG: join(env.SYNAPSE_DATA_DIR, 'audit.log'),
    ...env,
  });
  onTestFinished(() => runtime.close());
  await runtime.startServing();
  return runtime;
}

const statuses = async (app, id = taskId) =>
  (await app.schedulerRunList({ taskId: id })).rows.map(({ status }) => status);

describe('schedules', () => {
  test.each([
    [{ cron: '0 9 * * *' }, '2030-03-31T09:00:00.000Z'],
    [{ cron: '0 9 * * *', timeZone: 'Asia/Tokyo' }, '2030-03-31T00:00:00.000Z'],
    // Madrid's clocks go from 2:00 to 3:00 that night.
    [{ cron: '0 9 * * *', timeZone: 'Europe/Madrid' }, '2030-03-31T07:00:00.000Z'],
    [{ cron: '30 2 * * *', timeZone: 'Europe/Madrid' }, '2030-03-31T01:00:00.000Z'],
    [{ cron: '*/5 * * * * *' }, after(5)],
    [{ intervalSeconds: 90 }, after(90)],
    [{ at: '2030-07-01T09:00' }, '2030-07-01T09:00:00.000Z'],
    [{ at: '2030-07-01T09:00', timeZone: 'America/New_York' }, '2030-07-01T13:00:00.000Z'],
    [{ at: '2030-07-01T09:00:00.250+02:00', timeZone: 'Asia/Tokyo' }, '2030-07-01T07:00:00.250Z'],
  ])('%j first runs at %s', async (schedule, nextRunAt) => {
    const created = await openSynapse().app.schedulerTaskCreate({ ...ADD_ROW, ...schedule });
    expect(created).toMatchObject({
      affected: 1,
      taskId,
      task: { id: taskId, enabled: true, nextRunAt },
    });
  });

  test.each([
    [{}, /exactly one/],
    [{ cron: '* * * * *', intervalSeconds: 5 }, /exactly one/],
    [{ cron: '61 * * * *' }, /not valid/],
    [{ cron: '' }, /not valid/],
    [{ cron: '2031-01-01T00:00:00' }, /use at/],
    [{ cron: '0 0 30 2 *' }, /never run/],
    [{ cron: '0 9 * * *', timeZone: 'Mars/Olympus' }, /IANA/],
    [{ at: '2020-01-01T00:00:00Z' }, /has passed/],
    [{ at: '2031-02-30T00:00' }, /ISO 8601/],
    [{ at: 'tomorrow' }, /ISO 8601/],
  ])('%j is refused', (schedule, message) =>
    expectRefusal(
      openSynapse().app.schedulerTaskCreate({ ...ADD_ROW, ...schedule }),
      'invalid_arguments',
      message,
    ),
  );

  test('a time that occurs twice when the clocks go back runs once', async () => {
    const { app, env } = await openTasks();
    setClock('2030-10-26T23:00:00Z');
    const { task } = await app.schedulerTaskCreate({
      ...ADD_ROW,
      cron: '30 2,14 * * *',
      timeZone: 'Europe/Madrid',
    });
    expect(task.nextRunAt).toBe('2030-10-27T00:30:00.000Z');
    setClock(task.nextRunAt);
    await serve(env);
    await eventually(async () => (await app.schedulerTaskGet({ taskId })).nextRunAt).toBe(
      '2030-10-27T13:30:00.000Z',
    );
  });

  test('an update keeps what it does not name', async () => {
    const { app } = openSynapse();
    const { task } = await app.schedulerTaskCreate({ ...ADD_ROW, intervalSeconds: 60 });
    setClock(after(10));
    expect((await app.schedulerTaskUpdate({ taskId, name: 'Tick' })).task).toEqual({
      ...task,
      name: 'Tick',
    });
    expect((await app.schedulerTaskEnable({ taskId })).task.nextRunAt).toBe(after(60));
    expect((await app.schedulerTaskDisable({ taskId })).task).toMatchObject({
      enabled: false,
      nextRunAt: null,
    });
    const { task: changed } = await app.schedulerTaskUpdate({ taskId, cron: '@hourly' });
    expect([changed.cron, changed.intervalSeconds, changed.enabled]).toEqual([
      '@hourly',
      undefined,
      false,
    ]);
    expect([
      (await app.schedulerTaskList({ enabled: true })).total,
      (await app.schedulerTaskList({ enabled: false })).total,
    ]).toEqual([0, 1]);
    expect((await app.schedulerTaskEnable({ taskId })).task.nextRunAt).toBe(after(3600));
    await expectRefusal(app.schedulerTaskGet({ taskId: 'task:2' }), 'not_found');
  });
});

describe('rights', () => {
  test.each([
    'database.sql.execute',
    'scheduler.task.delete',
    'scheduler.task.execute',
    'scheduler.task.create',
    'no.such.get',
  ])('not even a caller with high access can schedule %s', async (capability) => {
    const { app } = openSynapse();
    await expectRefusal(
      app.schedulerTaskCreate({ capability, intervalSeconds: 1 }),
      'invalid_arguments',
      /cannot call/,
    );
    await app.schedulerTaskCreate({ ...ADD_ROW, intervalSeconds: 1 });
    await expectRefusal(
      app.schedulerTaskUpdate({ taskId, capability }),
      'invalid_arguments',
      /cannot call/,
    );
    expect((await app.schedulerActionTypeList()).rows.map(({ id }) => id)).not.toContain(
      capability,
    );
  });

  test("a task's arguments are checked when it is made", () => {
    const call = openSynapse().app.schedulerTaskCreate({
      ...ADD_ROW,
      arguments: { table: 'tasks' },
      intervalSeconds: 1,
    });
    return expectRefusal(call, 'invalid_arguments', /would fail: "table" is not an argument/);
  });

  test('whoever changes a task takes it over, and a reader cannot', async () => {
    const { app, env } = openSynapse();
    const runtime = await serve(env);
    const callAs = (name, access, id, input) =>
      runtime.call({ id, arguments: input, caller: { name, access }, surface: 'http' });
    await app.schedulerTaskCreate({ ...ADD_ROW, intervalSeconds: 60, enabled: false });
    await expectRefusal(callAs('reader', 'read', 'scheduler.task.enable', { taskId }), 'forbidden');
    await callAs('writer', 'write', 'scheduler.task.enable', { taskId });
    expect((await app.schedulerTaskGet({ taskId })).owner).toBe('writer');
    const { rows } = JSON.parse(
      toJsonText(await callAs('reader', 'read', 'scheduler.action_type.list', {})),
    );
    expect(new Set(rows.map(({ mutates }) => mutates))).toEqual(new Set([false]));
  });

  test('a capability that has since become high risk is not called, even by a server with high access', async () => {
    const { app, env } = await openTasks([{}]);
    for (const _ of [1, 2]) await app.schedulerTaskCreate({ ...ADD_ROW, at: after(1) });
    const edit = `UPDATE task SET capability = 'database.sql.execute', arguments = '{"sql":"DELETE FROM tasks"}' WHERE id = 1`;
    new Sqlite(join(env.SYNAPSE_DATA_DIR, 'scheduler.db')).exec(edit).close();
    setClock(after(1));
    await serve({ ...env, MCP_ACCESS: 'high' });
    await eventually(() => statuses(app, 'task:2')).toEqual(['succeeded']);
    expect([await statuses(app), await app.databaseRowCount({ tableName: 'tasks' })]).toEqual([
      [],
      { total: 2 },
    ]);
  });

  test('a server that may only read leaves a writing task for one that may write', async () => {
    const { app, env } = await openTasks();
    await app.schedulerTaskCreate({ ...ADD_ROW, at: after(1) });
    await app.schedulerTaskCreate({ capability: 'database.table.list', at: after(2) });
    setClock(after(60));
    await serve({ ...env, MCP_ACCESS: 'read' });
    await eventually(() => statuses(app, 'task:2')).toEqual(['succeeded']);
    expect(await app.schedulerRuntimeInspect()).toMatchObject({ firing: true, overdueTasks: 1 });
    await serve(env);
    await eventually(() => statuses(app)).toEqual(['succeeded']);
  });
});

describe('runs', () => {
  test("are recorded with their result or error, and changes are logged in the task's name", async () => {
    const { app, env } = await openTasks();
    await serve(env);
    await app.schedulerTaskCreate({ ...ADD_ROW, at: after(1) });
    await app.schedulerTaskCreate({
      capability: 'database.row.count',
      arguments: { tableName: 'gone' },
      intervalSeconds: 2,
    });
    setClock(after(2));
    await eventually(async () => (await app.schedulerRunList()).rows).toMatchObject([
      { taskId: 'task:2', status: 'failed', error: { code: 'not_found' } },
      {
        id: 'run:1',
        taskId,
        status: 'succeeded',
        scheduledAt: after(1),
        startedAt: after(2),
        result: { rowId: 1 },
      },
    ]);
    expect((await app.schedulerTaskList()).rows).toMatchObject([
      { enabled: false, lastStatus: 'succeeded' },
      { enabled: true, lastStatus: 'failed', nextRunAt: after(4) },
    ]);
    expect((await app.schedulerRunList({ status: 'failed' })).total).toBe(1);
    expect((await app.databaseLogList({ limit: 1 })).rows[0].caller).toBe(taskId);
  });

  test('missed while no server ran are made up for once, or skipped', async () => {
    const { app, env } = await openTasks();
    await app.schedulerTaskCreate({ ...ADD_ROW, intervalSeconds: 60 });
    await app.schedulerTaskCreate({ ...ADD_ROW, intervalSeconds: 60, whenMissed: 'skip' });
    setClock(after(3610));
    expect(await app.schedulerRuntimeInspect()).toMatchObject({
      firing: false,
      servers: [],
      enabledTasks: 2,
      overdueTasks: 2,
    });
    const server = await serve(env);
    await eventually(async () => [await statuses(app), await statuses(app, 'task:2')]).toEqual([
      ['succeeded'],
      ['missed'],
    ]);
    await server.close();
    expect(await app.schedulerRuntimeInspect()).toMatchObject({
      firing: false,
      overdueTasks: 0,
      nextRunAt: after(3660),
    });
    expect(await app.databaseRowCount({ tableName: 'tasks' })).toEqual({ total: 1 });
  });

  test('that two servers both find due are fired by one', async () => {
    const { app, env } = await openTasks();
    await app.schedulerTaskCreate({ ...ADD_ROW, at: after(1) });
    const servers = [await serve(env), await serve(env)];
    // Both see the task while neither can claim it.
    const lock = new Sqlite(join(env.SYNAPSE_DATA_DIR, 'scheduler.db')).exec('BEGIN IMMEDIATE');
    setClock(after(1));
    await sleep(500);
    lock.close();
    await Promise.all(servers.map((server) => server.close()));
    await serve(env);
    await eventually(() => statuses(app)).toEqual(['succeeded']);
  });

  test('of one task never overlap', async () => {
    const { app, env } = await openTasks();
    await app.schedulerTaskCreate({ ...ADD_ROW, intervalSeconds: 1 });
    await app.schedulerTaskCreate({ capability: 'database.table.list', at: after(5) });
    const lock = new Sqlite(join(env.SYNAPSE_DATA_DIR, 'data.db')).exec('BEGIN IMMEDIATE');
    setClock(after(1));
    await serve(env);
    await eventually(() => statuses(app)).toEqual(['running']);
    setClock(after(5));
    await eventually(() => statuses(app, 'task:2')).toEqual(['succeeded']);
    expect(await statuses(app)).toEqual(['running']);
    lock.close();
    await eventually(() => statuses(app)).toEqual(['succeeded', 'succeeded']);
  });

  test('beyond the last 1,000 of a task are dropped', async () => {
    const { app, env } = await openTasks();
    await app.schedulerTaskCreate({ ...ADD_ROW, at: after(1) });
    const history = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1000)
      INSERT INTO run SELECT i, 1, '', 'missed', i, i, i, NULL, '' FROM n`;
    new Sqlite(join(env.SYNAPSE_DATA_DIR, 'scheduler.db')).exec(history).close();
    setClock(after(1));
    await serve(env);
    await eventually(() => app.schedulerRunList({ limit: 1 })).toMatchObject({
      total: 1000,
      rows: [{ id: 'run:1001' }],
    });
  });
});

describe('a run that meets an overloaded server', () => {
  /** Refuses every call, after `meanwhile`, as a full router does. */
  async function serveOverloaded(env, code, meanwhile = async () => {}) {
    const scheduler = await createSchedulerDomain({
      env,
      capabilities: async () => [{ id: ADD_ROW.capability }],
      findRights: async () => 'unknown',
      call: () => meanwhile().then(() => Promise.reject(new CapsmithError(code, 'Busy.'))),
    });
    await scheduler.start();
    const stop = once(scheduler.stop);
    onTestFinished(stop);
    return stop;
  }

  test.each(['overloaded', 'unavailable'])('(%s) is made later, and only once', async (code) => {
    const { app, env, rows } = await openTasks();
    await app.schedulerTaskCreate({ ...ADD_ROW, at: after(5) });
    const stop = await serveOverloaded(env, code);
    for (const [attempt, seconds] of [5, 7].entries()) {
      setClock(after(seconds));
      await until(async () =>
        expect((await app.schedulerRunList()).rows).toMatchObject([
          { id: `run:${attempt + 1}`, status: 'postponed', error: { code } },
        ]),
      );
    }
    expect(await app.schedulerTaskGet({ taskId })).toMatchObject({ nextRunAt: after(5) });
    await stop();
    await serve(env);
    setClock(after(9));
    await until(async () => expect(await statuses(app)).toEqual(['succeeded']));
    expect(await rows('tasks')).toHaveLength(1);
    expect((await app.schedulerTaskGet({ taskId })).enabled).toBe(false);
  });

  test('does not bring back a task that was disabled meanwhile', async () => {
    const { app, env } = await openTasks();
    await app.schedulerTaskCreate({ ...ADD_ROW, at: after(5) });
    await serveOverloaded(env, 'overloaded', () => app.schedulerTaskDisable({ taskId }));
    setClock(after(5));
    await until(async () => expect(await statuses(app)).toEqual(['failed']));
    expect((await app.schedulerTaskGet({ taskId })).enabled).toBe(false);
  });
});
