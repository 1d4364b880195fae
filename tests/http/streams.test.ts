// A streamed reply inside the router, and what a handler is told of its replies.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { dataOf, jsonOf } from '../../runtime/core/result.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/app.js';
import { scratchProject } from '../support/project.js';
import { ITEMS, inTurn, rig } from './rig.js';

const LINES = { 'content-type': 'application/x-ndjson' };
const endless = (response) => response.writeHead(200, LINES).write('1\n');

async function listOf(items) {
  const list = [];
  for await (const item of items) list.push(dataOf(item));
  return list;
}

test('a stream counts as a call in flight until it is closed', async () => {
  const env = { MAX_CALLS_IN_FLIGHT: '1' };
  const { call, failure } = await rig('GET /x', { env, respond: inTurn(endless, {}) });
  for await (const _ of (await call({}, ITEMS)).items) {
    expect((await failure()).code).toBe('overloaded');
    break;
  }
  expect(jsonOf(await call())).toBe('{"ok":true}');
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
  expect(passesStreams ? await listOf(result.items) : dataOf(result)).toEqual([1, 2]);
});

test("a handler's request gives a whole list, and its headers when asked", async () => {
  const handler = (_, { request }) => request({ method: 'GET', path: '/x', withHeaders: true });
  const headers = { ...LINES, 'x-batch': 'b1', 'set-cookie': 'a=b' };
  const respond = () => ({ status: 201, headers, body: '1\n2\n' });
  const answer = dataOf(await callOnce({ handler }, respond, { stream: true }));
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
