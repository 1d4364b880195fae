import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { createService } from '../../generated/noterp/service.js';
import { startApi } from '../support/api.js';
import { connect, startServer, textOf } from '../support/mcp.js';
import { ENTRY, formsOf, SUBSCRIPTION_TOKEN, startSite, VALID } from './site.js';

afterEach(() => vi.restoreAllMocks());

async function connectToSite(env = {}) {
  const site = await startSite();
  const connection = await connect(ENTRY, { env: { ...site.env, ...env } });
  onTestFinished(connection.close);
  return { site, ...connection };
}

function serviceFor(env) {
  const service = createService({ env });
  onTestFinished(() => service.close());
  return service;
}

test('anything but "OK" with the boolean true blocks the call, and is never cached', async () => {
  const { site, call, stderr } = await connectToSite();
  const refusals = {
    NOK: () => ({ json: { response: 'NOK', vigente: true } }),
    'lower case': () => ({ json: { response: 'ok', vigente: true } }),
    expired: () => ({ json: { response: 'OK', vigente: false } }),
    'true as text': () => ({ json: { response: 'OK', vigente: 'true' } }),
    'true as 1': () => ({ json: { response: 'OK', vigente: 1 } }),
    'no vigente': () => ({ json: { response: 'OK' } }),
    'a list': () => ({ json: [VALID.json] }),
    null: () => ({ json: null }),
    'invalid JSON': ({ url }) => ({ body: `<b>Warning</b> in ${url}` }),
    empty: () => ({ body: '' }),
    'an HTTP error': () => ({ ...VALID, status: 500 }),
    'a network error': (_, response) => void response.destroy(),
  };
  for (const [name, gate] of Object.entries(refusals)) {
    site.gate = gate;
    const asked = site.checks().length;
    const result = await call('noterp_user_list');
    expect(result.isError, name).toBe(true);
    expect(textOf(result), name).toContain('The subscription check blocked this call');
    expect(site.checks().length, name).toBeGreaterThan(asked);
    for (const form of formsOf(SUBSCRIPTION_TOKEN))
      expect(textOf(result) + stderr()).not.toContain(form);
  }
  expect(site.calls()).toEqual([]);
  site.gate = () => VALID;
  expect((await call('noterp_user_list')).isError).toBeFalsy();
});

test('a check that is never answered times out and blocks the call', async () => {
  const site = await startSite();
  site.gate = () => undefined;
  const { app } = await import('../../generated/noterp/app.js');
  vi.spyOn(app.gate, 'timeoutMs', 'get').mockReturnValue(200);
  await expect(serviceFor(site.env).noterpUserList({})).rejects.toMatchObject({
    code: 'subscription_refused',
  });
  expect(site.calls()).toEqual([]);
});

test('concurrent calls share one check', async () => {
  const { site, call } = await connectToSite();
  site.gate = () => new Promise((resolve) => setTimeout(resolve, 100, VALID));
  await Promise.all(Array.from({ length: 20 }, () => call('noterp_user_list')));
  expect([site.checks().length, site.calls().length]).toEqual([1, 20]);
});

test('a valid answer lasts 60 seconds', async () => {
  const site = await startSite();
  const service = serviceFor(site.env);
  const clock = vi.spyOn(performance, 'now').mockReturnValue(1000);
  await service.noterpUserList({});
  site.gate = () => ({ json: { response: 'NOK' } });
  clock.mockReturnValue(60_999);
  await service.noterpUserList({});
  clock.mockReturnValue(61_000);
  await expect(service.noterpUserList({})).rejects.toMatchObject({ code: 'subscription_refused' });
  expect([site.checks().length, site.calls().length]).toEqual([2, 2]);
});

test('SUBSCRIPTION_URL replaces the default address', async () => {
  const licensor = await startApi(() => VALID);
  onTestFinished(licensor.close);
  const { site, call } = await connectToSite({ SUBSCRIPTION_URL: `${licensor.origin}/check/` });
  expect((await call('noterp_user_list')).isError).toBeFalsy();
  expect(licensor.requests.map(({ method, url }) => `${method} ${url}`)).toEqual([
    `GET /check/${encodeURIComponent(SUBSCRIPTION_TOKEN)}`,
  ]);
  expect(site.checks()).toEqual([]);
});

test('a password in SUBSCRIPTION_URL is refused, and not repeated', async () => {
  const site = await startSite();
  const SUBSCRIPTION_URL = site.env.BASE_URL.replace('//', '//clerk:horse-battery@');
  const { message } = await serviceFor({ ...site.env, SUBSCRIPTION_URL })
    .noterpUserList({})
    .catch((error) => error);
  expect(message).toContain('holds a user name or password');
  expect(message).not.toContain('horse-battery');
});

test('the CLI, the action API and service methods are gated too, for endpoints and handlers', async () => {
  const site = await startSite();
  site.gate = () => ({ json: { response: 'NOK' } });
  for (const args of [
    ['user', 'list'],
    ['request', 'read', '/x'],
  ])
    expect(await site.cli(['noterp', ...args])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('subscription'),
    });
  const server = await startServer(ENTRY, site.env);
  for (const body of [
    { action: 'noterp.user.list' },
    { action: 'noterp.request.read', path: '/x' },
  ]) {
    const response = await server.post('/api', body);
    expect([response.status, (await response.json()).error.code]).toEqual([
      402,
      'subscription_refused',
    ]);
  }
  await server.stop();
  await expect(serviceFor(site.env).noterpRequestRead({ path: '/x' })).rejects.toMatchObject({
    code: 'subscription_refused',
  });
  expect(site.calls()).toEqual([]);
});

test('without SUBSCRIPTION_TOKEN no server starts and no command runs, and --help still works', async () => {
  const site = await startSite();
  const unset = {
    SUBSCRIPTION_TOKEN: undefined,
    PORT: '0',
    MCP_BEARER_TOKEN: 'a-bearer-token-for-tests',
  };
  const refused = {
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('SUBSCRIPTION_TOKEN is not set'),
  };
  for (const TRANSPORT of ['stdio', 'streamable-http', 'sse'])
    expect(await site.cli(['mcp'], { ...unset, TRANSPORT })).toMatchObject(refused);
  expect(await site.cli(['noterp', 'user', 'list'], unset)).toMatchObject(refused);
  for (const args of [['--help'], ['mcp', '--help'], ['noterp', 'user', 'list', '--help']])
    expect(await site.cli(args, unset)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Usage'),
    });
  expect([...site.checks(), ...site.calls()]).toEqual([]);
});
