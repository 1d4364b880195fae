// The clock is set by hand, and the timers are real.
import { join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { app as synapse } from '../../generated/synapse/app.js';
import { host } from '../../runtime/current-host.js';
import { findListedCaller, listTokens } from '../../runtime/http/auth/tokens.js';
import { Runtime } from '../../runtime/runtime.js';
import { eventually } from '../support/waiting.js';
import { openTasks } from './synapse.js';

const [ANA, BO] = ['ana-0123456789abcdef', 'bo-0123456789abcdef'];
const NOW = Date.parse('2030-03-30T12:00:00Z');
const setClock = (seconds) => void vi.spyOn(Date, 'now').mockReturnValue(NOW + seconds * 1000);
const addRow = (title) => ({
  capability: 'database.row.create',
  arguments: { tableName: 'tasks', data: { title } },
  intervalSeconds: 60,
});

beforeEach(() => {
  setClock(0);
  vi.spyOn(host, 'log').mockImplementation(() => {});
});
afterEach(() => void vi.restoreAllMocks());

function open(env, MCP_BEARER_TOKEN, interceptors = []) {
  const AUDIT_LOG = join(env.SYNAPSE_DATA_DIR, 'audit.log');
  const runtime = new Runtime(synapse, { ...env, AUDIT_LOG, MCP_BEARER_TOKEN }, { interceptors });
  onTestFinished(() => runtime.close());
  const callAs = async (token, id, input) => {
    const caller = token.name ? token : findListedCaller(await listTokens(runtime.config), token);
    return runtime.call({ id, arguments: input, caller, surface: 'mcp' });
  };
  return { runtime, callAs };
}

/** Ana owns task:1, Bo task:2 and the local user task:3. */
async function openWithTasks() {
  const { app, env, rows } = await openTasks();
  const { callAs } = open(env, `${ANA},${BO}`);
  await callAs(ANA, 'scheduler.task.create', addRow('ana'));
  await callAs(BO, 'scheduler.task.create', addRow('bo'));
  await app.schedulerTaskCreate(addRow('local'));
  const titles = async () => (await rows('tasks')).map(({ title }) => title).sort();
  return { app, env, callAs, titles };
}

test("a revoked token's task stops visibly, although another token now has its name", async () => {
  const { app, env, titles } = await openWithTasks();
  const { runtime, callAs } = open(env, BO);
  await runtime.startServing();
  expect(await app.schedulerTaskGet({ taskId: 'task:1' })).toMatchObject({
    enabled: false,
    disabledReason: expect.stringMatching(/token-1, is no longer in MCP_BEARER_TOKEN/),
  });
  expect(host.log).toHaveBeenCalledWith(expect.stringMatching(/disabled task:1/));
  expect((await app.schedulerRuntimeInspect()).revokedTasks).toBe(1);
  setClock(60);
  await eventually(titles).toEqual(['bo', 'local']);

  await callAs(BO, 'scheduler.task.enable', { taskId: 'task:1' });
  expect((await app.schedulerRuntimeInspect()).revokedTasks).toBe(0);
  setClock(120);
  await eventually(titles).toContain('ana');
});

test('a task that a server with the old tokens makes later is stopped before it runs', async () => {
  const { app, env, callAs, titles } = await openWithTasks();
  await open(env, BO).runtime.startServing();
  await callAs(ANA, 'scheduler.task.create', addRow('late'));
  setClock(60);
  await eventually(titles).toEqual(['bo', 'local']);
  expect((await app.schedulerRuntimeInspect()).revokedTasks).toBe(2);
});

test('a token that may now only read no longer writes through its task', async () => {
  const { app, env, titles } = await openWithTasks();
  await open(env, `${ANA} access=read,${BO}`).runtime.startServing();
  setClock(60);
  await eventually(
    async () => (await app.schedulerRunList({ taskId: 'task:1' })).rows,
  ).toMatchObject([{ status: 'failed' }]);
  await eventually(titles).toEqual(['bo', 'local']);
});

test('a server with no tokens neither runs nor disables their tasks', async () => {
  const { app, env, titles } = await openWithTasks();
  await open(env, undefined).runtime.startServing();
  setClock(100);
  await eventually(titles).toEqual(['local']);
  expect(await app.schedulerRuntimeInspect()).toMatchObject({ enabledTasks: 3, overdueTasks: 2 });
  expect(host.log).toHaveBeenCalledWith(expect.stringMatching(/tasks of token-1 wait/));
});

test('a task that a task enables has the same owner, and ends with the same token', async () => {
  const { app, env, callAs } = await openWithTasks();
  const enabling = { capability: 'scheduler.task.enable', arguments: { taskId: 'task:3' } };
  await callAs(ANA, 'scheduler.task.update', { taskId: 'task:1', ...enabling });
  const first = open(env, `${ANA},${BO}`).runtime;
  await first.startServing();
  setClock(60);
  await eventually(async () => (await app.schedulerTaskGet({ taskId: 'task:3' })).owner).toBe(
    'token-1',
  );
  await open(env, BO).runtime.startServing();
  expect((await app.schedulerTaskList({ enabled: true })).rows).toMatchObject([{ id: 'task:2' }]);
});

test("a task is called as its owner, with the owner's groups of today", async () => {
  const { env } = await openTasks();
  await open(env, `${ANA} name=ana groups=a+b`).callAs(ANA, 'scheduler.task.create', addRow('ana'));
  const seen = [];
  const watch = (next) => (call) => {
    seen.push(call.caller);
    return next(call);
  };
  await open(env, `${ANA} name=ana groups=b+c`, [watch]).runtime.startServing();
  setClock(60);
  await eventually(() => seen).toMatchObject([
    { name: 'task:1', owner: { name: 'ana' }, groups: ['b', 'c'] },
  ]);
});

test("what a task fetched is its owner's alone, even after the task changes hands", async () => {
  const { app, env } = await openTasks([{ title: 'private' }]);
  const { runtime, callAs } = open(env, `${ANA},${BO}`);
  const listing = { capability: 'database.row.list', arguments: { tableName: 'tasks' } };
  await callAs(ANA, 'scheduler.task.create', { ...listing, intervalSeconds: 60 });
  await runtime.startServing();
  setClock(60);
  await eventually(async () => JSON.stringify(await app.schedulerRunList())).toContain('private"');
  await callAs(BO, 'scheduler.task.enable', { taskId: 'task:1' });
  // Bo's token is now the first, and has the name that Ana's had.
  const reordered = open(env, `${BO},${ANA}`);
  const runOf = async (token) =>
    (await reordered.callAs(token, 'scheduler.run.list', {})).data.rows[0];
  expect((await runOf(ANA)).result.rows).toMatchObject([{ title: 'private' }]);
  expect(await runOf(BO)).toMatchObject({ status: 'succeeded', isPrivate: true });
  expect(await runOf(BO)).not.toHaveProperty('result');
});

test.each([
  ['https://login.example.com', 60, ['cy', 'local'], true],
  ['https://login.example.com', 120, ['local'], false],
  ['https://other.example.com', 60, ['local'], false],
  ['', 60, ['local'], true],
  ['', 120, ['local'], false],
])(
  "with the issuer %j, after %i s, a 90 s token's task leaves %j",
  async (MCP_OAUTH_ISSUER, seconds, written, enabled) => {
    const { app, env, rows } = await openTasks();
    const issuer = 'https://login.example.com';
    const caller = { name: 'oauth:cy', access: 'write', issuer, expiresAt: NOW + 90_000 };
    await open({ ...env, MCP_OAUTH_ISSUER: issuer }, '').callAs(
      caller,
      'scheduler.task.create',
      addRow('cy'),
    );
    await app.schedulerTaskCreate(addRow('local'));
    setClock(seconds);
    await open({ ...env, MCP_OAUTH_ISSUER }, '').runtime.startServing();
    await eventually(async () => (await rows('tasks')).map(({ title }) => title).sort()).toEqual(
      written,
    );
    expect((await app.schedulerTaskGet({ taskId: 'task:1' })).enabled).toBe(enabled);
  },
);
