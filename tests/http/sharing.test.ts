// What calls share: connections, the memory for replies, and the wait after a 429.

import { setMaxListeners } from 'node:events';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ReplyMemory } from '../../runtime/client/transport/memory.js';
import { Turns } from '../../runtime/client/transport/turns.js';
import { ON_ANSWERED } from '../../runtime/core/call.js';
import { Deadline } from '../../runtime/core/deadline.js';
import { toJsonText } from '../../runtime/core/result.js';
import { mockApi } from '../support/api.js';
import { until } from '../support/waiting.js';
import { inTurn, rig } from './rig.js';

const as = (name, more = {}) => ({ caller: { name, access: 'write', ...more } });
const many = (count, make) => Array.from({ length: count }, make);
const parameters = [{ in: 'query', name: 'q' }];

describe('connections', () => {
  async function slowApi(connections) {
    const held = [];
    const respond = ({ url }, response) => (url.includes('slow') ? void held.push(response) : {});
    const env = { MAX_API_CONNECTIONS: `${connections}` };
    const made = await rig('GET /x', { parameters, respond, env, serving: true });
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    onTestFinished(() => stop.abort());
    const slow = (name, count) =>
      many(count, () =>
        made.call({ q: `slow-${name}` }, { ...as(name), signal: stop.signal }).catch(() => {}),
      );
    return { ...made, held, slow };
  }

  test('busy callers leave some for the next', async () => {
    const { call, slow, held } = await slowApi(64);
    slow('ann', 64);
    await until(() => expect(held).toHaveLength(48));
    slow('bob', 64);
    await until(() => expect(held).toHaveLength(60));
    expect(toJsonText(await call({}, as('cy')))).toBe('{"ok":true}');
  });

  test('one whose call has lost its timers, as in a Worker, is taken back', async () => {
    const turns = new Turns(1);
    const [dropped, next] = [new Deadline(0), new Deadline(20_000)];
    dropped.release();
    onTestFinished(() => next.release());
    await turns.take({ caller: 'ann', deadline: dropped });
    await turns.take({ caller: 'bob', deadline: next });
    expect(next.ending).toBeUndefined();
  });

  test('one that comes free goes to whoever holds the fewest', async () => {
    const { slow, held, requests } = await slowApi(2);
    slow('ann', 5);
    await until(() => expect(held).toHaveLength(2));
    slow('bob', 1);
    await new Promise(setImmediate);
    held[0].end();
    await until(() => expect(requests).toHaveLength(3));
    expect(requests[2].url).toBe('/x?q=slow-bob');
  });
});

describe('memory', () => {
  const LARGE = JSON.stringify('x'.repeat(1_500_000));
  const env = { REPLY_MEMORY_BYTES: '2000000' };

  test.each([
    ['plain', { body: LARGE }],
    ['compressed', { body: gzipSync(LARGE), headers: { 'content-encoding': 'gzip' } }],
  ])('%s replies that together pass the budget all arrive', async (_, reply) => {
    const { call } = await rig('GET /x', { env, respond: () => reply });
    const results = await Promise.all(many(8, (_, index) => call({}, as(`c${index % 3}`))));
    expect(results.map(({ data }) => `"${data}"` === LARGE)).toEqual(many(8, () => true));
  });

  test("unread answers hold up their own caller's large replies, and nobody else's", async () => {
    const respond = ({ url }) => (url.includes('small') ? {} : { body: LARGE });
    const { call } = await rig('GET /x', { env, parameters, respond });
    const unread = [];
    await call(
      {},
      ON_ANSWERED.with(as('ann'), (release) => unread.push(release)),
    );
    const arrived = vi.fn();
    const second = call({}, as('ann')).then(arrived);
    await call({}, as('bob'));
    await call({ q: 'small' }, as('ann'));
    await call({}, as('bob'));
    expect(arrived).not.toHaveBeenCalled();
    unread[0]();
    await second;
  });

  test.each([
    ['was reading', false],
    ['was waiting for memory', true],
  ])('a reply that %s when a Worker dropped it gives its share back', async (_, isWaiting) => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const memory = new ReplyMemory(1);
    const open = (caller) => ({ caller, deadline: new Deadline(1000), bytes: 0 });
    await memory.grow(open('ann'), LARGE.length);
    const waiting = open('bob');
    if (isWaiting) void memory.grow(waiting, LARGE.length);
    // A Worker runs neither the timers of a dropped request, nor what it was waiting to do.
    vi.clearAllTimers();
    waiting.wake = isWaiting ? () => {} : undefined;
    vi.advanceTimersByTime(60_000);

    const next = memory.grow(open('cy'), LARGE.length);
    await vi.runAllTimersAsync();
    expect(await next).toBe(true);
  });
});

test.each([
  ['GET', 'overloaded', /REPLY_MEMORY_BYTES/],
  ['POST', 'timeout', /write was done/],
])('a %s that gets no memory in time is %s', async (method, code, message) => {
  const { call, failure } = await rig(`${method} /x`, {
    env: { REPLY_MEMORY_BYTES: '1' },
    capability: { timeoutMs: 1000 },
    respond: () => ({ body: 'x'.repeat(1_000_000) }),
  });
  await call(
    {},
    ON_ANSWERED.with({}, () => {}),
  );
  expect(await failure()).toMatchObject({ code, message: expect.stringMatching(message) });
});

test('the wait for memory is not taken from the deadline', async () => {
  const { call } = await rig('GET /x', {
    env: { REPLY_MEMORY_BYTES: '1' },
    capability: { timeoutMs: 1500 },
    respond: () => ({ json: 'x'.repeat(600_000) }),
  });
  // Each answer keeps the next one waiting, and together they take longer than the limit.
  const slowReader = ON_ANSWERED.with({}, (release) => setTimeout(release, 400));
  const results = await Promise.all(many(6, () => call({}, slowReader)));
  expect(results.map(({ data }) => data.length)).toEqual(many(6, () => 600_000));
});

describe('after a 429', () => {
  const LIMITED = { status: 429, headers: { 'retry-after': '120' } };

  test('later calls send nothing, and say how long to wait', async () => {
    const { failure, requests } = await rig('POST /x', { parameters, respond: () => LIMITED });
    expect((await failure()).retryAfterSeconds).toBe(120);
    for (const error of await Promise.all(many(50, (_, q) => failure({ q }, as(`c${q}`)))))
      expect(error).toMatchObject({
        httpStatus: 429,
        retryAfterSeconds: expect.closeTo(120, -2),
        message: expect.stringMatching(/Retry-After: 1\d\d\nNothing was sent/),
      });
    expect(requests).toHaveLength(1);
  });

  test('calls that were waiting for a connection send nothing either', async () => {
    const env = { MAX_API_CONNECTIONS: '2' };
    const { failure, requests } = await rig('GET /x', { env, respond: () => LIMITED });
    await Promise.all(many(50, () => failure()));
    expect(requests).toHaveLength(2);
  });

  test('a write waits out a short one, and is sent once', async () => {
    const respond = inTurn({ status: 429, headers: { 'retry-after': '0.1' } }, {});
    const { call, failure, requests } = await rig('POST /x', { respond });
    await failure();
    expect([toJsonText(await call()), requests.length]).toEqual(['{"ok":true}', 2]);
  });

  test("a limit on one caller's own credential holds back nobody else", async () => {
    const respond = ({ headers }) => (headers.authorization.includes('of-ann') ? LIMITED : {});
    const { call, failure, requests } = await rig('GET /x', {
      env: { TOKEN: 'shared-token' },
      respond,
    });
    const own = (name) => as(name, { credentials: { main: `token-of-${name}` } });
    await failure({}, own('ann'));
    await Promise.all([failure({}, own('ann')), call({}, own('bob')), call({}, as('cy'))]);
    expect(requests).toHaveLength(3);
  });

  test('the token endpoint is left alone', async () => {
    const issuer = await mockApi(() => LIMITED);
    const oauth = {
      type: 'oauth2',
      variable: 'TOKEN',
      tokenUrl: issuer.origin,
      clientIdVariable: 'ID',
      clientSecretVariable: 'KEY',
    };
    const { failure } = await rig('GET /x', {
      api: { credentials: { oauth }, security: [['oauth']] },
      env: { ID: 'client', KEY: 'client-secret' },
    });
    for (let count = 0; count < 10; count++)
      expect(await failure()).toMatchObject({
        message: expect.stringContaining('429'),
        retryAfterSeconds: expect.closeTo(120, -2),
      });
    expect(issuer.requests).toHaveLength(1);
  });

  test('an asctime date is in GMT', async () => {
    vi.stubEnv('TZ', 'Asia/Tokyo');
    onTestFinished(() => vi.unstubAllEnvs());
    const [day, date, month, year, time] = new Date(Date.now() + 600_000)
      .toUTCString()
      .split(/,? /);
    const asctime = `${day} ${month} ${`${Number(date)}`.padStart(2)} ${time} ${year}`;
    const respond = () => ({ status: 429, headers: { 'retry-after': asctime } });
    const { failure, requests } = await rig('GET /x', { respond });
    await failure();
    expect((await failure()).message).toMatch(/Retry-After: (5\d\d|600)$/);
    expect(requests).toHaveLength(1);
  });
});

describe('the gate', () => {
  async function gated(respond) {
    const licensor = await mockApi(respond);
    const gate = {
      urlVariable: 'GATE',
      tokenVariable: 'TOKEN',
      expect: { ok: true },
      cacheSeconds: 60,
      timeoutMs: 10_000,
    };
    const env = { GATE: licensor.origin, TOKEN: 'licence-token' };
    return { ...(await rig('GET /x', { app: { gate }, env })), checks: licensor.requests };
  }

  test('is left alone after a 429', async () => {
    const { failure, checks } = await gated(() => ({
      status: 429,
      headers: { 'retry-after': '120' },
    }));
    for (let count = 0; count < 10; count++) expect((await failure()).message).toContain('429');
    expect(checks).toHaveLength(1);
  });

  test('is asked again after a reset', async () => {
    const { call, checks } = await gated(inTurn((response) => response.destroy(), {}));
    expect([toJsonText(await call()), checks.length]).toEqual(['{"ok":true}', 2]);
  });
});
