// OAuth grants, credential sources and stored sign-ins, behind the real router.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SignIns } from '../../plugins/sign-in/sign-ins.js';
import { CREDENTIAL_SOURCES } from '../../runtime/client/hooks.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { rig, runtimeFor } from '../http/rig.js';
import { mockProvider, oauthApi } from './provider.js';

const CLIENT = { CLIENT_ID: 'app', CLIENT_SECRET: 'the-client-secret' };
const as = (name) => ({ caller: { name, access: 'write' } });

describe('grants', () => {
  async function granted(credential, env) {
    const provider = await mockProvider();
    const made = runtimeFor('GET /{kind}/{id}', {
      parameters: ['kind', 'id'].map((name) => ({ in: 'path', name })),
      api: oauthApi(credential),
      env: { BASE_URL: provider.origin, ...env },
    });
    return { ...provider, ...made, read: () => made.call({ kind: 'open', id: '1' }) };
  }

  test.each([
    ['one resource', () => '1', 2],
    ['50 resources', (count) => `${count}`, 5],
  ])('50 reads of %s that answer 401 cost few tokens', async (_, idOf, tokens) => {
    const { failure, state } = await granted({}, CLIENT);
    for (let count = 0; count < 50; count++) await failure({ kind: 'locked', id: idOf(count) });
    expect(state.issued).toBe(tokens);
  });

  test('a revoked token is renewed each time, even after such reads', async () => {
    const { failure, read, access, state } = await granted({}, CLIENT);
    await Promise.all(Array.from({ length: 50 }, () => failure({ kind: 'locked', id: '1' })));
    for (let count = 0; count < 10; count++) {
      access.clear();
      await read();
    }
    expect(state.issued).toBe(12);
  });

  test('a 401 says what was sent and what was asked for', async () => {
    const { message } = await (await granted({}, CLIENT)).failure({ kind: 'locked', id: '1' });
    expect(message).toContain('Sent: "Authorization: Bearer [masked]"');
    expect(message).toContain('Bearer realm="shop"');
  });

  test('a password is sent once, and again only when its refresh token is refused', async () => {
    const { read, forms, access, refresh } = await granted(
      {
        grant: 'password',
        usernameVariable: 'WHO',
        passwordVariable: 'WORD',
        params: { audience: 'shop' },
      },
      { WHO: 'ana', WORD: 'open sesame' },
    );
    await read();
    access.clear();
    await read();
    for (const tokens of [access, refresh]) tokens.clear();
    await read();
    expect(forms().map((form) => form.grant_type)).toEqual([
      'password',
      'refresh_token',
      'refresh_token',
      'password',
    ]);
    expect(forms()[0]).toEqual({
      grant_type: 'password',
      username: 'ana',
      password: 'open sesame',
      audience: 'shop',
    });
  });

  test('a wrong password is tried once', async () => {
    const credential = { grant: 'password', usernameVariable: 'WHO', passwordVariable: 'WORD' };
    const { read, forms } = await granted(credential, { WHO: 'ana', WORD: 'wrong word' });
    for (let count = 0; count < 3; count++) await expect(read()).rejects.toThrow('WHO, WORD');
    expect(forms()).toHaveLength(1);
  });

  test('a rotated refresh token is used next, by the next process too', async () => {
    const env = { ...CLIENT, RENEW: 'the-first-token', STORE_URL: folder() };
    const credential = { grant: 'refresh_token', refreshTokenVariable: 'RENEW' };
    const { read, forms, access, refresh, origin } = await granted(credential, env);
    refresh.add(env.RENEW);
    await read();
    access.clear();
    await read();
    access.clear();
    await runtimeFor('GET /x', {
      api: oauthApi(credential),
      env: { ...env, BASE_URL: origin },
    }).call();
    expect(forms().map((form) => form.refresh_token)).toEqual([
      env.RENEW,
      'refresh-token-1',
      'refresh-token-2',
    ]);
  });

  test.each([
    ['a shared store that is down spends no refresh token', false, 'get', true],
    ['nor does a folder that holds one and cannot be written', true, 'set', true],
    ['without its folder, a process goes on with its latest one', true, 'get', false],
  ])('%s', async (_, isPrivate, method, fails) => {
    const env = { ...CLIENT, RENEW: 'the-first-token', STORE_URL: folder() };
    const credential = { grant: 'refresh_token', refreshTokenVariable: 'RENEW' };
    const { read, forms, access, refresh, runtime } = await granted(credential, env);
    refresh.add(env.RENEW);
    await read();
    const store = Object.assign(await runtime.store(), { isPrivate });
    const down = new CapsmithError('unavailable', 'Down.');
    // The look for a local sign-in must not be what fails.
    const spy = vi.spyOn(store, method).mockImplementation(async (key) => {
      if (!`${key}`.startsWith('sign-in:')) throw down;
    });
    access.clear();
    await (fails ? expect(read()).rejects.toThrow('Down.') : read());
    spy.mockRestore();
    access.clear();
    await read();
    expect(forms().map((form) => form.refresh_token)).toEqual([
      env.RENEW,
      'refresh-token-1',
      ...(fails ? [] : ['refresh-token-2']),
    ]);
  });

  test.each([
    ['read', 'read'],
    ['write', 'read write'],
  ])('%s access asks for "%s"', async (MCP_ACCESS, scope) => {
    const { read, forms } = await granted(
      { scopes: ['read', 'write'], readScopes: ['read'] },
      { ...CLIENT, MCP_ACCESS },
    );
    await read();
    expect(forms()[0].scope).toBe(scope);
  });
});

describe('credential sources', () => {
  const echo = ({ headers }) => ({ json: headers.authorization });

  test("each caller's own is sent and masked, and others fall back on the variable", async () => {
    const { runtime, call, requests } = await rig('GET /x', {
      respond: echo,
      env: { TOKEN: 'the-operators' },
    });
    runtime.provide(CREDENTIAL_SOURCES, {
      get: async ({ caller }) =>
        caller.name === 'cy' ? undefined : { secret: `key-of-${caller.name}-1` },
    });
    const results = await Promise.all(['ana', 'bo', 'cy'].map((name) => call({}, as(name))));
    expect(results.map(({ data }) => data)).toEqual(Array(3).fill('Bearer [masked]'));
    expect(requests.map(({ headers }) => headers.authorization).sort()).toEqual(
      ['key-of-ana-1', 'key-of-bo-1', 'the-operators'].map((key) => `Bearer ${key}`),
    );
  });

  test("a source that fails never leads to the operator's credential", async () => {
    const { runtime, failure, requests } = await rig('GET /x', { env: { TOKEN: 'the-operators' } });
    const get = vi
      .fn()
      .mockRejectedValueOnce(new CapsmithError('forbidden', 'No.'))
      .mockResolvedValue({});
    runtime.provide(CREDENTIAL_SOURCES, { get });
    expect([(await failure()).code, (await failure()).code, requests]).toEqual([
      'forbidden',
      'misconfigured',
      [],
    ]);
  });

  test.each([
    [{}, 0],
    [{ callerCredentialFallback: true }, 1],
  ])('with %j, a web caller who brings no credential sends %i requests', async (more, count) => {
    const api = { callerCredentialHeader: 'X-Api-Token', ...more };
    const { call, requests } = await rig('GET /x', { api, env: { TOKEN: 'the-operators' } });
    await call({}, as('ana')).catch((error) => expect(error.message).toContain('X-Api-Token'));
    expect(requests).toHaveLength(count);
    await call();
  });
});

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'sign-ins-'));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return `file:${path}`;
}

/** While the holder of a lock reads a secret, its lease runs out and another process takes it. */
async function loseLockOnce(runtime) {
  const store = await runtime.store();
  const get = store.get.bind(store);
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const spy = vi.spyOn(store, 'get').mockImplementation(async (key) => {
    const [lock] = key.startsWith('secret:') ? await store.keys('lock:') : [];
    if (lock) {
      spy.mockRestore();
      await store.delete(lock);
      await vi.advanceTimersByTimeAsync(2500);
    }
    return get(key);
  });
}

test("a process that has lost the lock does not spend a variable's refresh token", async () => {
  const provider = await mockProvider();
  provider.refresh.add('refresh-token-0');
  const { call, failure, runtime } = runtimeFor('GET /x', {
    api: oauthApi({ grant: 'refresh_token', refreshTokenVariable: 'RENEW' }),
    env: { ...CLIENT, BASE_URL: provider.origin, STORE_URL: folder(), RENEW: 'refresh-token-0' },
  });
  await loseLockOnce(runtime);
  expect([(await failure()).message, provider.forms()]).toEqual([
    expect.stringContaining('was lost'),
    [],
  ]);
  await call();
});

describe('stored sign-ins', () => {
  /** Ana is signed in, with an access token that has expired. Each `open` stands for a process. */
  async function signedIn() {
    const provider = await mockProvider();
    const env = { ...CLIENT, BASE_URL: provider.origin, STORE_URL: folder() };
    const open = async (more = {}) => {
      const api = oauthApi({ grant: 'authorization_code', authorizationUrl: '/authorize' });
      const made = runtimeFor('GET /x', { api, env: { ...env, ...more } });
      const signIns = new SignIns(made.runtime);
      made.runtime.provide(CREDENTIAL_SOURCES, {
        get: (request) => signIns.supply('ana', request, 'Sign in.'),
        close: () => signIns.close(),
      });
      return { ...made, signIns };
    };
    const first = await open();
    provider.refresh.add('refresh-token-0');
    await first.signIns.save('ana', {
      accessToken: 'access-token-0',
      refreshToken: 'refresh-token-0',
      renewAt: 1,
      expiresAt: 2,
    });
    return { ...provider, ...first, open };
  }

  test('calls in several processes share one refresh', async () => {
    const { open, forms } = await signedIn();
    const calls = (await Promise.all([open(), open(), open()])).flatMap(({ call }) => [
      call(),
      call(),
      call(),
    ]);
    expect((await Promise.all(calls))[0].data.token).toBe('[masked]');
    expect(forms()).toHaveLength(1);
  });

  test('a token that the API refuses is refreshed, and the read repeated', async () => {
    const { call, access, state } = await signedIn();
    await call();
    access.clear();
    await call();
    expect(state.issued).toBe(2);
  });

  test('a token endpoint that is down loses nothing', async () => {
    const { call, failure, state } = await signedIn();
    state.isDown = true;
    expect((await failure()).message).toContain('The sign-in is kept');
    state.isDown = false;
    await call();
  });

  test('a store that goes down during a refresh loses nothing', async () => {
    const { call, runtime, state, open, forms } = await signedIn();
    const store = await runtime.store();
    state.onToken = () => {
      const down = vi
        .spyOn(store, 'get')
        .mockRejectedValue(new CapsmithError('unavailable', 'Down.'));
      setTimeout(() => down.mockRestore(), 100);
    };
    await call();
    await (await open()).call();
    expect(forms()).toHaveLength(1);
  });

  test('tokens that the store never took are reported at the end', async () => {
    const { call, runtime, state, signIns } = await signedIn();
    const store = await runtime.store();
    const log = vi.spyOn(runtime, 'log').mockImplementation(() => {});
    // Each failure takes a minute, so that nothing waits for the store to come back.
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    state.onToken = () =>
      vi.spyOn(store, 'get').mockImplementation(async () => {
        vi.setSystemTime(Date.now() + 60_000);
        await new Promise((resolve) => setTimeout(resolve));
        throw new CapsmithError('unavailable', 'Down.');
      });
    await call();
    await signIns.close();
    expect(log).toHaveBeenCalledWith(expect.stringContaining('may have to sign in again'));
  });

  test('one that the issuer has ended says how to sign in, and is not tried again', async () => {
    const { failure, refresh, forms } = await signedIn();
    refresh.clear();
    for (let count = 0; count < 2; count++)
      expect(await failure()).toMatchObject({
        code: 'unauthenticated',
        message: expect.stringContaining('Sign in.'),
      });
    expect(forms()).toHaveLength(1);
  });

  test('a process that has lost the lock does not spend the refresh token', async () => {
    const { call, failure, runtime, forms } = await signedIn();
    await loseLockOnce(runtime);
    expect([(await failure()).message, forms()]).toEqual([expect.stringContaining('was lost'), []]);
    await call();
  });

  test('it is not sent to another address', async () => {
    const other = await mockProvider();
    await (await (await signedIn()).open({ BASE_URL: other.origin })).failure();
    expect(other.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
      ['/x', undefined],
    ]);
  });
});
