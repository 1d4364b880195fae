// A streamed reply inside the router, and what a handler is told of its replies.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { getData, toJsonText } from '../../runtime/core/result.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/app.js';
import { scratchProject } from '../support/project.js';
import { ITEMS, inTurn, rig } from './rig.js';

const LINES = { 'content-type': 'application/x-ndjson' };
const endless = (response) => response.writeHead(200, LINES).write('1\n');

async function listOf(items) {
  const list = [];
  for await (const item of items) list.push(getData(item));
  return list;
}

test('a stream counts as a call in flight until it is closed', async () => {
  const env = { MAX_CALLS_IN_FLIGHT: '1' };
  const { call, failure } = await rig('GET /x', { env, respond: inTurn(endless, {}) });
  for await (const _ of (await call({}, ITEMS)).items) {
    expect((await failure()).code).toBe('overloaded');
    break;
  }
  expect(toJsonText(await call())).toBe('{"ok":true}');
});

test('a write whose stream nobody reads ends at the deadline, and is audited then', async () => {
  const capability = { timeoutMs: 500 };
  const env = { AUDIT_LOG: join(scratchProject(), 'audit.log') };
  const outcomes = () => readFileSync(env.AUDIT_LOG, 'utf8').match(/(?<="outcome":")\w+/g);
  const { runtime, call } = await rig('POST /x', { capability, env, respond: inTurn(endless) });
  const { items } = await call({}, ITEMS);
  expect(outcomes()).toEqual(['started']);
  await runtime.close();
  expect(outcomes()).toEqual(['started', 'timeout']);
  await expect(listOf(items)).rejects.toThrow(/timed out.*not whole.*write was done/s);
});

test('MAX_REPLY_BYTES limits a collected list, and one item of a stream', async () => {
  const flood = (line) => ({ headers: LINES, body: line.repeat(100_000) });
  const { call, failure } = await rig('GET /x', {
    env: { MAX_REPLY_BYTES: '1000' },
    respond: inTurn(flood('1\n'), flood('1\n'), flood('1')),
  });
  expect((await failure()).message).toContain('MAX_REPLY_BYTES');
  expect(await listOf((await call({}, ITEMS)).items)).toHaveLength(100_000);
  await expect(listOf((await call({}, ITEMS)).items)).rejects.toThrow('MAX_REPLY_BYTES');
});

test('a failure rule judges each item of a stream', async () => {
  const capability = { failure: { when: '[?error]' } };
  const respond = () => ({ headers: LINES, body: '{"step":1}\n{"error":"denied"}\n' });
  const { call, failure } = await rig('GET /x', { capability, respond });
  expect((await failure()).message).toContain('denied');
  await expect(listOf((await call({}, ITEMS)).items)).rejects.toThrow('denied');
});

async function callOnce(entry, respond, { interceptors = [], stream = false } = {}) {
  const { origin } = await mockApi(respond);
  const app = declareApp([{ id: 'shop.item.list', ...entry }]);
  const runtime = new Runtime(app, { BASE_URL: origin }, { interceptors });
  onTestFinished(() => runtime.close());
  const caller = runtime.localCaller;
  return runtime.call({
    id: 'shop.item.list',
    arguments: {},
    caller,
    surface: 'cli',
    ...(stream && ITEMS),
  });
}

test.each([false, true])('with passesStreams %s, an interceptor', async (passesStreams) => {
  const interceptors = [Object.assign((next) => (call) => next(call), { passesStreams })];
  const endpoint = { api: 'main', method: 'GET', path: '/x', parameters: [] };
  const respond = () => ({ headers: LINES, body: '1\n2\n' });
  const result = await callOnce({ endpoint }, respond, { interceptors, stream: true });
  expect(passesStreams ? await listOf(result.items) : getData(result)).toEqual([1, 2]);
});

test("a handler's request gives a whole list, and its headers when asked", async () => {
  const handler = (_, { request }) => request({ method: 'GET', path: '/x', withHeaders: true });
  const headers = { ...LINES, 'x-batch': 'b1', 'set-cookie': 'a=b' };
  const respond = () => ({ status: 201, headers, body: '1\n2\n' });
  const answer = getData(await callOnce({ handler }, respond, { stream: true }));
  expect(answer).toMatchObject({ status: 201, headers: { 'x-batch': 'b1' }, data: [1, 2] });
  expect(answer.headers).not.toHaveProperty('set-cookie');
});

test.each([
  ['/items/7', { id: '7' }],
  ['/items/a%20b/', { id: 'a b' }],
  ['/items/7?unknown=1', undefined],
  ['/items/7/parts', undefined],
  ['http://elsewhere.test/items/7', undefined],
])('the follow-up of %s', async (location, values) => {
  const { call } = await rig('GET /items/{id}', {
    parameters: [{ in: 'path', name: 'id' }],
    respond: inTurn(
      { status: 202, headers: { location } },
      { status: 202, json: { status_url: location } },
    ),
  });
  for (const { meta } of [await call({ id: 1 }), await call({ id: 1 })])
    expect(meta.followUp?.arguments).toEqual(values);
});

describe('a watch', () => {
  const EVENTS = [
    { type: 'ADDED', object: { name: 'a "}{" \\' } },
    { type: 'DELETED', object: { ports: [1] } },
  ];
  const print = (events) => events.map((event) => `${JSON.stringify(event, null, 2)}\n`).join('');
  const query = (...names) => names.map((name) => ({ in: 'query', name }));
  const accept = 'application/json, application/json;stream=watch;q=0.9';
  const JSON_TYPE = { 'content-type': 'application/json' };
  const asAgent = { surface: 'mcp' };

  // biome-ignore format: a table
  describe.each([
    ['an argument', 'GET /pods', { accept, parameters: query('watch') }, { watch: true }, JSON_TYPE],
    ['the convention', 'GET /pods', { parameters: query('watch', 'resourceVersion') }, { watch: true }, JSON_TYPE],
    ['its path', 'GET /watch/pods', { accept, parameters: query('watch') }, {}, JSON_TYPE],
    ['its label', 'GET /pods', {}, {}, { 'content-type': 'application/json;stream=watch' }],
  ])('that is known by %s', (_, route, options, values, headers) => {
    test.each([0, 1, 2])('is a list of %i', async (count) => {
      const events = EVENTS.slice(0, count);
      const { call } = await rig(route, { ...options, respond: () => ({ headers, body: print(events) }) });
      expect(await call(values)).toEqual({ kind: 'json', data: events });
    });
  });

  test.each([
    [0, accept],
    [2, accept],
    [1, 'application/json'],
  ])(
    'gives its %i events at the deadline, where the document offers %s',
    async (count, offered) => {
      const events = EVENTS.slice(0, count);
      const open = (response) => response.writeHead(200, JSON_TYPE).write(`${print(events)}{"ty`);
      const capability = { timeoutMs: 1000 };
      const { call, failure } = await rig('GET /pods', {
        accept: offered,
        capability,
        respond: inTurn(open),
      });
      const [result, error] = await Promise.all([
        call({}, asAgent),
        failure({}, { surface: 'service' }),
      ]);
      expect([result.data, result.meta.incomplete, error.code]).toEqual([events, true, 'timeout']);
    },
  );

  test.each([[{}], [{ watch: false }]])('is not what %j asks for', async (values) => {
    const { call } = await rig('GET /pods', { accept, parameters: query('watch') });
    expect((await call(values)).data).toEqual({ ok: true });
  });

  test('that nothing announces is a list once it has a second object', async () => {
    const body = EVENTS.map((event) => JSON.stringify(event)).join('');
    const { call } = await rig('GET /pods', { respond: () => ({ body }) });
    expect((await call()).data).toEqual(EVENTS);
  });

  test('is not what an object that was cut short is', async () => {
    const open = (response) => response.writeHead(200, JSON_TYPE).write('{"items":[{"a":1},');
    const { failure } = await rig('GET /pods', {
      capability: { timeoutMs: 500 },
      respond: inTurn(open),
    });
    expect((await failure({}, asAgent)).code).toBe('timeout');
  });
});
