import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { Runtime } from '../../runtime/runtime.js';
import { projectOf } from '../import/documents.js';
import { startApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';
import { buildApp, runNode } from '../support/project.js';
import { rig } from './rig.js';

describe('a path value', () => {
  const id = {
    parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
  };
  const root = projectOf(
    {
      'POST /items/{id}': id,
      'POST /items/purge': {},
      'POST /items/{id}:destroy': id,
      'POST /items/{id}/delete': id,
      'POST /items/{id}/copy': id,
      'POST /items/exec': {},
      'POST /items/import': {},
      'POST /{id}/copy': id,
      'GET /things/{id}': id,
      'GET /things/me': {},
      'GET /things/reset': {},
      'GET /things/payroll': {},
      'GET /things/purge_all': {},
      'GET /things/local': {},
      'GET /admin/keys': {},
    },
    `  exclude: [{path: /things/payroll}, {path: /admin/keys}, {path: "/{id}/copy"}]
  operations:
    POST /items/{id}: {id: shop.item.update}
    GET /things/{id}: {id: shop.thing.get}
    GET /things/local: {surfaces: [cli]}
`,
  );
  let api: Awaited<ReturnType<typeof startApi>>;
  let runtime: Runtime;
  beforeAll(async () => {
    api = await startApi(({ url }) => {
      const target = /^\/things\/to-(\w+)/.exec(url)?.[1];
      return target ? { status: 307, headers: { location: `/things/${target}` } } : {};
    });
    runtime = new Runtime(declareApp(await loadApp(root, 'shop')), {
      BASE_URL: api.origin,
      MCP_ACCESS: 'high',
    });
  });
  afterAll(() => runtime.close().then(api.close));
  const call = (capability, value) =>
    runtime.call({
      id: capability,
      arguments: { id: value },
      caller: runtime.localCaller,
      surface: 'mcp',
    });

  test.each([
    ...[
      'purge',
      'PURGE',
      'purge.json',
      'purge/',
      '7:destroy',
      'a/b:destroy',
      '7/delete',
      '7\\delete',
      'exec',
    ].map((value) => ['shop.item.update', value]),
    ...['reset', 'payroll', 'local', '../admin/keys'].map((value) => ['shop.thing.get', value]),
  ])('of %s cannot be %s', async (capability, value) => {
    const before = api.requests.length;
    await expect(call(capability, value)).rejects.toMatchObject({
      code: 'invalid_arguments',
      message:
        'id would make the path address something else. Give another value. Nothing was sent.',
    });
    expect(api.requests).toHaveLength(before);
  });

  test.each([
    ...['import', 'purged', 'reset', 'group/project', '7/copy', 'urn:7'].map((value) => [
      'shop.item.update',
      value,
    ]),
    ...['me', 'purge'].map((value) => ['shop.thing.get', value]),
  ])('of %s can be %s', async (capability, value) => {
    await call(capability, value);
    expect(api.requests.at(-1).url.split('/')[2]).toBe(encodeURIComponent(value));
  });

  test.each([
    ['reset', 1],
    ['purge_all', 1],
    ['payroll', 1],
    ['local', 1],
    ['me', 2],
  ])('a read that is redirected to %s makes %i requests', async (target, count) => {
    const before = api.requests.length;
    await call('shop.thing.get', `to-${target}`).catch(({ message }) =>
      expect(message).toContain('another operation'),
    );
    expect(api.requests).toHaveLength(before + count);
  });

  test('is guarded in a built app too', async () => {
    const entry = await buildApp(root, 'shop');
    const update = (value) =>
      runNode([entry, 'shop', 'item', 'update', value], { env: { BASE_URL: api.origin } });
    expect(await update('purge')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('something else'),
    });
    expect(await update('7')).toMatchObject({ code: 0 });
  });
});

describe('a method override', () => {
  const header = { in: 'header', name: 'X-HTTP-Method-Override' };
  const form = { contentType: 'application/x-www-form-urlencoded', encoding: 'form' };

  test.each([
    ['POST', header, 'DELETE', {}, false],
    ['POST', header, 'DELETE', { destructive: true }, true],
    ['POST', { in: 'body', name: '_method' }, 'PUT', {}, true],
    ['POST', { in: 'body', name: '_method' }, 'delete', {}, false],
    ['GET', { in: 'query', name: '_method' }, 'PUT', {}, false],
    ['GET', { in: 'query', name: 'filter' }, { _method: 'DELETE' }, {}, false],
    ['POST', { in: 'body', name: '' }, { _method: 'PATCH' }, {}, false],
    ['POST', { in: 'body', name: '' }, 'a=1&_method=DELETE', {}, false],
    ['POST', { in: 'body', name: '' }, { _method: 'cash' }, {}, true],
    ['POST', { in: 'body', name: 'nested' }, { _method: 'PATCH' }, {}, true],
  ])(
    'on %s in %j as %j with flags %j goes out: %s',
    async (method, parameter, value, capability, goesOut) => {
      const parameters = [{ ...parameter, argument: 'value' }];
      const made = await rig(`${method} /items`, { parameters, capability, body: form });
      if (goesOut) await made.call({ value });
      else
        expect((await made.failure({ value })).message).toContain(
          "would override the request's method",
        );
      expect(made.requests).toHaveLength(Number(goesOut));
    },
  );
});

test('an argument cannot choose the Host', async () => {
  const { sent, origin } = await rig('GET /items', {
    parameters: [{ in: 'header', name: 'Host' }],
  });
  expect((await sent({ Host: 'other.localhost' })).headers.host).toBe(new URL(origin).host);
});
