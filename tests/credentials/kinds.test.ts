// Sessions, AWS signatures and client certificates, from a manifest's entry to the wire.
import { execFileSync } from 'node:child_process';
import { createHash, createHmac } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { declareApi } from '../../generator/model/api.js';
import { toJsonText } from '../../runtime/core/result.js';
import { rig, runtimeFor } from '../http/rig.js';

const apiWith = (entry, more = {}) => declareApi('main', { auth: { entry }, ...more });

describe('a session', () => {
  const env = { ERP_USER: 'josé', ERP_PASSWORD: 'open&sesame' };
  const form = { user: { variable: 'ERP_USER' }, pass: { variable: 'ERP_PASSWORD' } };
  const login = { type: 'session', endpoint: 'POST /login.php', form };
  const EXPIRED = { json: { mensaje: 'Sesión caducada' } };

  async function site(route, expired, { entry = {}, more = {}, password = env.ERP_PASSWORD } = {}) {
    const state = { logins: 0, live: '', done: 0 };
    const respond = ({ url, method, body, headers }) => {
      if (url === '/login.php' && method === 'GET') return { body: '<form>' };
      if (url === '/login.php') {
        state.live = `session-id-${++state.logins}`;
        const cookies = [`PHPSESSID=${state.live}; HttpOnly`, 'company=ACME-2024'];
        if (new URLSearchParams(`${body}`).get('pass') !== password)
          return { headers: { 'set-cookie': cookies }, json: { response: 'NOK' } };
        return { status: 303, headers: { location: '/home', 'set-cookie': cookies } };
      }
      if (!headers.cookie?.includes(`PHPSESSID=${state.live};`)) return expired;
      state.done++;
      return { json: [headers.cookie, env.ERP_USER] };
    };
    const api = apiWith({ ...login, expiredWhen: "mensaje == 'Sesión caducada'", ...entry }, more);
    return { ...(await rig(route, { api, env, respond })), state };
  }

  test.each([
    ['GET', { status: 401 }],
    ['GET', EXPIRED],
    ['GET', { status: 302, headers: { location: '/login.php' } }],
    ['POST', { status: 401 }],
    ['POST', EXPIRED],
  ])('%s calls share one new login after %j, and each is done once', async (method, expired) => {
    const { call, state } = await site(`${method} /x`, expired);
    for (let round = 1; round <= 6; round++) {
      const [result] = await Promise.all([call(), call(), call()]);
      expect(toJsonText(result)).toBe('["PHPSESSID=[masked]; company=ACME-2024","josé"]');
      expect(state).toMatchObject({ logins: round, done: 3 * round });
      state.live = '';
    }
  });

  test('a write that is redirected to the login page fails, and is not repeated', async () => {
    const { call, failure, state } = await site('POST /x', {
      status: 303,
      headers: { location: '/login.php' },
    });
    await call();
    state.live = '';
    expect((await failure()).message).toContain('login page');
    await call();
    expect(state).toMatchObject({ logins: 2, done: 2 });
  });

  test('a notice that stays is an error, and never data', async () => {
    const { failure, state } = await site('GET /x', EXPIRED, { entry: { expiredWhen: '[0]' } });
    for (let count = 0; count < 10; count++)
      expect((await failure()).message).toContain('did not take the session');
    expect(state.logins).toBe(2);
  });

  test('a wrong password is tried once', async () => {
    const more = { failure: { when: "response == 'NOK'" } };
    const { failure, requests } = await site('GET /x', EXPIRED, { more, password: 'another' });
    for (let count = 0; count < 5; count++)
      expect((await failure()).message).toMatch(/NOK.*ERP_PASSWORD/s);
    expect(requests).toHaveLength(1);
  });

  test("the login is in the API's charset, and a dry run makes none", async () => {
    const { call, dryRun, requests } = await site('GET /x', EXPIRED, {
      more: { charset: 'ISO-8859-1' },
    });
    expect([(await dryRun()).headers.cookie, requests.length]).toEqual(['[masked]', 0]);
    await call();
    expect(`${requests[0].body}`).toBe('user=jos%E9&pass=open%26sesame');
  });

  test('a token from a JSON login goes out as a key', async () => {
    const entry = {
      type: 'session',
      endpoint: 'POST /login',
      json: { auth: form, keep: true },
      token: 'data.jwt',
      name: 'X-Auth',
    };
    const respond = ({ url, headers }) => ({
      json: url === '/login' ? { data: { jwt: 'the-token-12' } } : headers['x-auth'],
    });
    const { call, requests } = await rig('GET /x', { api: apiWith(entry), env, respond });
    expect(toJsonText(await call())).toBe('"[masked]"');
    expect(JSON.parse(`${requests[0].body}`)).toEqual({
      auth: { user: 'josé', pass: 'open&sesame' },
      keep: true,
    });
  });

  test.each([
    ['html', (token) => ({ body: `<input value="${token.replace('+', '&#43;')}" name='csrf'>` })],
    ['cookie', (token) => ({ headers: { 'set-cookie': `csrf=${encodeURIComponent(token)}` } })],
    ['header', (token) => ({ headers: { csrf: token } })],
    ['json', (token) => ({ json: { csrf: token } })],
  ])('a CSRF token in %s goes with the login, and its successor with calls', async (from, page) => {
    const csrf = { from, name: 'csrf', page: '/form', header: 'X-CSRF', field: '_csrf' };
    const respond = ({ url, headers }) => {
      if (url === '/form')
        return page(headers.cookie?.includes('sid') ? 'after+1234' : 'before+1234');
      return url === '/x' ? {} : { headers: { 'set-cookie': 'sid=abcdef123' } };
    };
    const { sent, requests } = await rig('POST /x', {
      api: apiWith({ ...login, csrf }),
      env,
      respond,
    });
    expect((await sent()).headers['x-csrf']).toBe('after+1234');
    expect(new URLSearchParams(`${requests[1].body}`).get('_csrf')).toBe('before+1234');
  });
});

test("a session's cookie stays masked when another path has one of its name", async () => {
  const cookies = ['sid=cookie-of-the-shop; Path=/shop', 'sid=cookie-of-the-desk; Path=/desk'];
  const respond = ({ url, headers }) =>
    url === '/login' ? { headers: { 'set-cookie': cookies } } : { json: headers.cookie };
  const form = { pass: { variable: 'PASSWORD' } };
  const api = apiWith({ type: 'session', endpoint: 'POST /login', form });
  const { call, runtime } = await rig('GET /shop/x', { api, env: { PASSWORD: 'sesame' }, respond });
  expect(toJsonText(await call())).toBe('"sid=[masked]"');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  onTestFinished(() => void vi.useRealTimers());
  // Released secrets are forgotten when another is added.
  runtime.secrets.add('a-later-secret');
  expect(toJsonText(await call())).toBe('"sid=[masked]"');
});

describe('an AWS signature', () => {
  const env = {
    AWS_ACCESS_KEY_ID: 'AKIDEXAMPLE',
    AWS_SECRET_ACCESS_KEY: 'secret/key+1',
    AWS_SESSION_TOKEN: 'session-token-1',
  };
  const api = apiWith({ type: 'aws', service: 'execute-api' });
  const sha256 = (data) => createHash('sha256').update(data).digest('hex');

  test('fits the request as it arrives', async () => {
    const { sent } = await rig('POST /items/{id}', {
      api,
      env: { ...env, AWS_REGION: 'eu-west-1' },
      parameters: [
        { in: 'path', name: 'id' },
        { in: 'query', name: 'q' },
        { in: 'body', name: 'title' },
      ],
      body: { contentType: 'application/json', encoding: 'json' },
    });
    const { headers, body } = await sent({ id: 'a b', q: 'x y', title: 'é' });
    const [, scope, names, signature] =
      /AKIDEXAMPLE\/(.*), SignedHeaders=(.*), Signature=(.*)/.exec(headers.authorization);
    const lines = names.split(';').map((name) => `${name}:${headers[name]}\n`);
    const canonical = ['POST', '/items/a%2520b', 'q=x%20y', lines.join(''), names, sha256(body)];
    const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical.join('\n'))];
    const expected = [...scope.split('/'), text.join('\n')].reduce(
      (key, part) => createHmac('sha256', key).update(part).digest(),
      `AWS4${env.AWS_SECRET_ACCESS_KEY}`,
    );
    expect(signature).toBe(expected.toString('hex'));
    expect(`${scope} ${names}`).toMatch(/eu-west-1\/execute-api.*x-amz-security-token/);
  });

  test('needs a region', async () => {
    expect((await (await rig('GET /x', { api, env })).failure()).message).toContain('AWS_REGION');
  });
});

describe.each([true, false])('a client certificate (in a server: %s)', (serving) => {
  test('is shown, from files or from text, and a bad one is named', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'certificate-'));
    const [certFile, keyFile] = ['cert.pem', 'key.pem'].map((name) => join(folder, name));
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=till-7';
    execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', certFile], {
      stdio: 'ignore',
    });
    const [cert, key] = [certFile, keyFile].map((file) => readFileSync(file, 'utf8'));
    const server = createServer(
      { cert, key, ca: cert, requestCert: true },
      ({ socket }, response) => response.end(socket.getPeerCertificate().subject.CN),
    ).listen(0, '127.0.0.1');
    await once(server, 'listening');
    // A process reads further authorities only as it starts, so the mock's own is not checked.
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    onTestFinished(() => {
      vi.unstubAllEnvs();
      server.close();
      rmSync(folder, { recursive: true });
    });
    const app = (env) =>
      runtimeFor('GET /x', {
        serving,
        api: apiWith({ type: 'certificate' }),
        env: { BASE_URL: `https://127.0.0.1:${server.address().port}`, API_RETRIES: '0', ...env },
      });
    expect((await app({ CLIENT_CERT: certFile, CLIENT_KEY: keyFile }).call()).text).toBe('till-7');
    expect((await app({ CLIENT_CERT: key + cert }).call()).text).toBe('till-7');
    expect((await app({}).failure()).code).toBe('api_unreachable');
    expect((await app({ CLIENT_CERT: certFile }).failure()).message).toContain('CLIENT_KEY');
  });
});
