import { gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { toJsonText } from '../../runtime/core/result.js';
import { mockApi } from '../support/api.js';
import { until } from '../support/waiting.js';
import { inTurn, rig, runtimeFor } from './rig.js';

const reset = (response) => response.destroy();
const stall = () => {};
const cut = (response) =>
  response.writeHead(200, { 'content-length': '99' }).write('{', () => response.socket.end());
const drip = (response) => {
  response.writeHead(200).write(' ');
  const timer = setInterval(() => response.write(' '), 10);
  response.on('close', () => clearInterval(timer));
};

describe('retries', () => {
  test.each([408, 429, 502, 504])('a read outlasts %i', async (status) => {
    const { call, requests } = await rig('GET /x', { respond: inTurn({ status }, {}) });
    expect([toJsonText(await call()), requests.length]).toEqual(['{"ok":true}', 2]);
  });

  test.each([
    ['GET', {}, {}, 503, 3],
    ['GET', {}, { API_RETRIES: '0' }, 503, 1],
    ['GET', {}, {}, 500, 1],
    ['GET', { mutates: true }, {}, 503, 1],
    ['PUT', {}, {}, 503, 1],
    ['POST', {}, {}, 429, 1],
    ['PUT', { idempotent: true }, { API_RETRIES: '1' }, 503, 2],
  ])('%s %j %j with %i is sent %i times', async (method, capability, env, status, times) => {
    const { failure, requests } = await rig(`${method} /x`, {
      capability,
      env,
      respond: () => ({ status }),
    });
    expect([(await failure()).apiStatus, requests.length]).toEqual([status, times]);
  });

  test('a write stays in doubt if only its retry is turned away', async () => {
    const respond = inTurn(reset, { status: 409 });
    const { failure } = await rig('PUT /x', { capability: { idempotent: true }, respond });
    expect(await failure()).toMatchObject({ apiStatus: 409, writeOutcome: 'unknown' });
  });

  test('Retry-After is waited for', async () => {
    const { call } = await rig('GET /x', {
      respond: inTurn({ status: 429, headers: { 'retry-after': '1' } }, {}),
    });
    const started = performance.now();
    await call();
    expect(performance.now() - started).toBeGreaterThan(950);
  });

  test.each(['120', new Date(Date.now() + 3_600_000).toUTCString()])(
    'a Retry-After past the deadline is passed on',
    async (wait) => {
      const { failure, requests } = await rig('GET /x', {
        respond: () => ({ status: 429, headers: { 'retry-after': wait } }),
      });
      expect([(await failure()).message, requests.length]).toEqual([
        expect.stringContaining(`Retry-After: ${wait}`),
        1,
      ]);
    },
  );
});

describe('what became of a write', () => {
  const gzipped = (body) => ({ headers: { 'content-encoding': 'gzip' }, body });

  test.each([
    ['a reset', reset, 'api_unreachable', /outcome is unknown/],
    ['a stall', stall, 'timeout', /within 1 s.*outcome is unknown/s],
    ['a 504', { status: 504 }, 'api_error', /504.*outcome is unknown/s],
    ['a 422', { status: 422 }, 'api_error', /^The API answered 422[^\n]*$/],
    ['a dripping reply', drip, 'timeout', /write was done/],
    ['a cut reply', cut, 'api_unreachable', /write was done/],
    ['a large reply', { body: 'x'.repeat(2001) }, 'api_error', /MAX_REPLY_BYTES.*write was done/s],
    [
      'a reply that unpacks large',
      gzipped(gzipSync('x'.repeat(2001))),
      'api_error',
      /MAX_REPLY_BYTES.*write was done/s,
    ],
    ['a damaged reply', gzipped('not gzip'), 'api_error', /decompressed.*write was done/s],
  ])('after %s', async (_, fault, code, message) => {
    const capability = [stall, drip].includes(fault) ? { timeoutMs: 1000 } : {};
    const env = { MAX_REPLY_BYTES: '2000' };
    const { runtime, failure, requests } = await rig('POST /x', {
      respond: inTurn({}, fault),
      capability,
      env,
    });
    // Connecting first keeps a busy machine from spending the deadline on it.
    await runtime.apiClient().probe('main');
    expect(await failure()).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(requests.map(({ method }) => method)).toEqual(['GET', 'POST']);
  });

  test('with no connection, nothing was sent', async () => {
    const { failure, close } = await rig('POST /x');
    close();
    expect(await failure()).toMatchObject({
      code: 'api_unreachable',
      message: expect.stringMatching(/ECONNREFUSED.*Nothing was sent/s),
    });
  });
});

describe('connections', () => {
  test.each([[reset], [cut]])('a read outlasts %o', async (fault) => {
    const { call, requests } = await rig('GET /x', { respond: inTurn(fault, {}) });
    expect([toJsonText(await call()), requests.length]).toEqual(['{"ok":true}', 2]);
  });

  test.each(['GET', 'DELETE', 'POST'])(
    '%s carries a UTF-8 body beside Latin-1 headers',
    async (method) => {
      const parameters = ['header', 'body'].map((location) => ({
        in: location,
        name: 'a',
        argument: location,
      }));
      const { sent } = await rig(`${method} /x`, { parameters });
      expect(await sent({ header: 'é', body: 'é' })).toMatchObject({
        headers: { a: 'é', 'content-length': '10' },
        body: Buffer.from('{"a":"é"}'),
      });
    },
  );

  test('long headers are read', async () => {
    const { call } = await rig('GET /x', {
      respond: () => ({ headers: { 'set-cookie': 'a'.repeat(40_000) } }),
    });
    expect(toJsonText(await call())).toBe('{"ok":true}');
  });

  test('early hints are not the reply', async () => {
    const hinted = (response) =>
      response.writeEarlyHints({ link: '</a.css>; rel=preload' }, () => response.end('[1]'));
    expect(toJsonText(await (await rig('GET /x', { respond: inTurn(hinted) })).call())).toBe('[1]');
  });

  test('HEAD has no body, whatever its length says', async () => {
    const { call } = await rig('HEAD /x', {
      respond: () => ({ headers: { 'content-length': '999' } }),
    });
    expect(toJsonText(await call())).toBe('null');
  });

  test('cancelling a call closes its request', async () => {
    const closed = vi.fn();
    const { failure, requests } = await rig('GET /x', {
      respond: inTurn((response) => response.on('close', closed)),
    });
    const controller = new AbortController();
    const failed = failure({}, { signal: controller.signal });
    await until(() => expect(requests).toHaveLength(1));
    controller.abort();
    expect((await failed).code).toBe('cancelled');
    await until(() => expect(closed).toHaveBeenCalled());
    expect([(await failure({}, { signal: controller.signal })).code, requests.length]).toEqual([
      'cancelled',
      1,
    ]);
  });

  test('a write that is given up in the queue never goes out', async () => {
    let held = null;
    const hold = (response) => {
      held = response;
    };
    const parameters = [{ in: 'query', name: 'n' }];
    const { call, failure, requests } = await rig('POST /x', {
      parameters,
      env: { MAX_API_CONNECTIONS: '1' },
      respond: inTurn(hold, {}),
    });
    const first = call({ n: 1 });
    await until(() => expect(held).not.toBeNull());
    expect((await failure({ n: 2 }, { signal: AbortSignal.timeout(50) })).message).toContain(
      'Nothing was sent',
    );
    held.end();
    await Promise.all([first, call({ n: 3 })]);
    expect(requests.map(({ url }) => url)).toEqual(['/x?n=1', '/x?n=3']);
  });

  test('are bounded and reused', async () => {
    const ports = new Set();
    const respond = (_, { socket }) => ports.add(socket.remotePort) && {};
    const { call } = await rig('GET /x', { respond, env: { MAX_API_CONNECTIONS: '3' } });
    await Promise.all(Array.from({ length: 40 }, () => call()));
    expect(ports.size).toBe(3);
  });

  test('one that the API has closed is not used for the next write', async () => {
    let closed = null;
    const closeAfter = (response) => {
      const { socket } = response;
      closed = new Promise((resolve) => socket.on('close', resolve));
      response.end('1', () => socket.end());
    };
    const { call, requests } = await rig('POST /x', { respond: inTurn(closeAfter, {}) });
    await call();
    await closed;
    await call();
    expect(requests).toHaveLength(2);
  });
});

describe('proxies', () => {
  test.each([
    [{ HTTP_PROXY: '@' }, true],
    [{ http_proxy: '@', NO_PROXY: 'other.test' }, true],
    [{ HTTP_PROXY: '@', NO_PROXY: 'other.test, 127.0.0.1' }, false],
    [{ HTTP_PROXY: '@', no_proxy: '*' }, false],
    [{ HTTPS_PROXY: '@' }, false],
  ])('%j', async (variables, proxied) => {
    const proxy = await mockApi();
    const env = JSON.parse(
      JSON.stringify(variables).replace('@', proxy.origin.replace('http://', 'me:p%40ss@')),
    );
    const { call, origin, requests } = await rig('GET /x', { env });
    await Promise.all([call(), call()]);
    const forwarded = [`${origin}/x`, `Basic ${btoa('me:p@ss')}`];
    expect(proxy.requests.map(({ url, headers }) => [url, headers['proxy-authorization']])).toEqual(
      proxied ? [forwarded, forwarded] : [],
    );
    expect(requests).toHaveLength(proxied ? 0 : 2);
  });

  test('a mistyped one is named', async () => {
    const { failure } = runtimeFor('GET /x', {
      env: { BASE_URL: (await mockApi()).origin, HTTPS_PROXY: 'ftp://127.0.0.1' },
    });
    expect((await failure()).message).toContain('HTTPS_PROXY is not');
  });
});
