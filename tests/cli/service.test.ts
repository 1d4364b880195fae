import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { CapsmithError, ServiceClient } from '../../runtime/index.js';
import { startApi } from '../support/api.js';
import { declareApp } from '../support/app.js';
import { answer, PICTURE } from './shop.js';

const get = (path, parameters = []) => ({ api: 'main', method: 'GET', path, parameters });
const app = declareApp([
  {
    id: 'stock.item.list',
    input: { type: 'object', properties: { page: { type: 'integer' } } },
    endpoint: get('/items', [{ in: 'query', name: 'page', argument: 'page' }]),
    paging: { style: 'page', argument: 'page', first: 1, items: 'rows' },
  },
  { id: 'stock.picture.get', endpoint: get('/picture') },
  { id: 'stock.slow_report.get', endpoint: get('/slow') },
  { id: 'stock.item.create', mutates: true, handler: () => 'made' },
  { id: 'stock.job.execute', mutates: true, risk: 'high', handler: () => 'ran' },
  { id: 'stock.hint.get', surfaces: ['mcp'], handler: () => 'hint' },
]);

let api: Awaited<ReturnType<typeof startApi>>;
beforeAll(async () => {
  api = await startApi(answer);
});
afterAll(() => api.close());

const serviceWith = ({ env = {}, ...options } = {}) =>
  new ServiceClient(app, { env: { BASE_URL: api.origin, ...env }, ...options });
const outcomeOf = (promise) =>
  promise.catch((error) => (error instanceof CapsmithError ? error.code : error));

test('gives data, with big integers as digits and bytes as bytes', async () => {
  const service = serviceWith();
  expect((await service.call('stock.item.list', { page: 2 })).rows).toEqual([
    { id: '9007199254740993', name: 'Cocoa' },
  ]);
  await service.close();
  expect(await service.call('stock.picture.get')).toEqual({
    bytes: PICTURE,
    contentType: 'image/png',
  });
  await service.close();
});

test('an iterator fetches a page only when it is needed', async () => {
  api.requests.length = 0;
  const seen = [];
  for await (const { id } of serviceWith().items('stock.item.list'))
    seen.push([id, api.requests.length]);
  expect(seen).toEqual([
    [1, 1],
    [2, 1],
    ['9007199254740993', 2],
  ]);
});

test.for([
  ['stock.job.execute', {}, {}, 'confirmation_required'],
  ['stock.job.execute', {}, { confirmed: true }, 'ran'],
  ['stock.job.execute', { access: 'high' }, {}, 'ran'],
  [
    'stock.job.execute',
    { access: 'high', env: { MCP_ACCESS: 'write' } },
    {},
    'confirmation_required',
  ],
  ['stock.job.execute', { access: 'read' }, { confirmed: true }, 'forbidden'],
  ['stock.item.create', { access: 'read', env: { MCP_ACCESS: 'high' } }, {}, 'forbidden'],
  ['stock.item.create', { access: 'readonly', env: { MCP_ACCESS: 'high' } }, {}, 'misconfigured'],
  ['stock.item.create', { env: { MCP_ACCESS: 'all' } }, {}, 'misconfigured'],
  ['stock.hint.get', {}, {}, 'unknown_capability'],
])('%s with %j and %j gives %s', async ([id, options, callOptions, outcome]) => {
  const service = serviceWith(options);
  expect(await outcomeOf(service.call(id, {}, callOptions))).toBe(outcome);
  await service.close();
});

test.for([0, 1])("the service's signal and a call's each cancel it (%i)", async (which) => {
  api.requests.length = 0;
  const controllers = [new AbortController(), new AbortController()];
  const outcome = outcomeOf(
    serviceWith({ signal: controllers[0].signal }).call(
      'stock.slow_report.get',
      {},
      controllers[1],
    ),
  );
  await vi.waitFor(() => expect(api.requests).toHaveLength(1), 30_000);
  controllers[which].abort();
  expect(await outcome).toBe('cancelled');
});
