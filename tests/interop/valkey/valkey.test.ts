// The store on a real Valkey: the suite of every store, and then the server's own failures.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { encryptedStore } from '../../../runtime/core/stores/encrypted.js';
import { inProcess, open, testStore } from '../../stores/contract.js';
import { scratchProject } from '../../support/project.js';
import { freePort } from '../programs.js';
import { startValkey, urlOf } from '../valkey-server.js';

const unavailable = (cause) => ({ code: 'unavailable', message: expect.stringMatching(cause) });

const port = await freePort();
beforeAll(async () => (await startValkey('--port', port)).stop);

testStore(() => `${urlOf(port)}/3`);

test('secrets need STORE_KEY', async () => {
  const store = await open(urlOf(port));
  expect(() => encryptedStore(store, 'shop')).toThrow(/STORE_KEY is not set/);
});

test.each([
  ['a wrong password', () => urlOf(port, 'hunter2'), /WRONGPASS/],
  ['no password', () => `redis://127.0.0.1:${port}`, /NOAUTH/],
  ['a database that is not there', () => `${urlOf(port)}/99`, /DB index is out of range/],
])('%s is named', async (_, url, cause) => {
  const error = await (await open(url())).set('k', 'v').catch((thrown) => thrown);
  expect(error).toMatchObject(unavailable(cause));
  expect(error.message).not.toMatch(/hunter2|p%40ss|p@ss/);
});

test('a server that is down, killed or silent fails calls, and they work once it is back', async () => {
  const own = await freePort();
  const store = await open(urlOf(own));
  const recovers = (count) =>
    vi.waitFor(async () => expect(await store.increment('n', 600_000)).toBe(count), 5000);
  await expect(store.increment('n', 600_000)).rejects.toMatchObject(unavailable(/ECONNREFUSED/));

  let valkey = await startValkey('--port', own);
  onTestFinished(() => valkey.stop());
  await recovers(1);
  await valkey.stop();
  await expect(store.increment('n', 600_000)).rejects.toMatchObject(unavailable(/127.0.0.1/));

  // The count starts again at 1, so no failed command was kept and sent later.
  valkey = await startValkey('--port', own);
  await recovers(1);
  valkey.server.kill('SIGSTOP');
  for (const _ of ['on the open connection', 'on a new one'])
    await expect(store.get('n')).rejects.toMatchObject(unavailable(/timed out/));
  valkey.server.kill('SIGCONT');
  await recovers(2);
});

test('rediss: checks the certificate', async () => {
  const folder = scratchProject();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const own = await freePort();
  const tls = ['--tls-key-file', key, '--tls-cert-file', cert, '--tls-auth-clients', 'no'];
  const { stop } = await startValkey('--port', 0, '--tls-port', own, ...tls);
  onTestFinished(stop);
  const url = urlOf(own).replace('redis:', 'rediss:');
  await expect((await open(url)).get('k')).rejects.toMatchObject(unavailable(/self-signed/));
  const count = "console.log(await store.increment('n', 1000))";
  expect(await inProcess(url, 'shop', count, { NODE_EXTRA_CA_CERTS: cert }).output).toBe('1');
});
