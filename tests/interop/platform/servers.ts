// A real Kubernetes API server and a real Vault, on loopback. Neither needs a node or a network.
import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Agent, fetch } from 'undici';
import { condaProgram, findProgram, freePort, retry } from '../programs.js';

/** For `describe.skipIf`. */
export const lacksServers = !findProgram('micromamba');
if (lacksServers)
  console.warn('The tests against Kubernetes and Vault are skipped, since micromamba is missing.');

/** A folder and the programs that run in it, which `stop` ends together. */
function openFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'platform-'));
  const children = [];
  const start = (program, args) => {
    const child = spawn(program, args, { cwd: folder, env: { HOME: folder }, stdio: 'ignore' });
    children.push({ child, exited: once(child, 'exit') });
  };
  const stop = async () => {
    for (const { child } of children) child.kill('SIGKILL');
    await Promise.all(children.map(({ exited }) => exited));
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const waitFor = (attempt) =>
    retry(attempt, 240_000).catch(async (error) => {
      await stop();
      throw error;
    });
  return { folder, start, stop, waitFor };
}

/** `api(method, path, body)` calls the server directly, as its administrator. */
const makeApi = (origin, headers, dispatcher = undefined) =>
  async function api(method, path, body = undefined) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const response = await fetch(origin + path, {
      method,
      dispatcher,
      headers: { ...headers, 'content-type': type },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };

export async function startKubernetes() {
  const program = condaProgram('kube-apiserver', ['kubernetes-server=1.34', 'etcd']);
  const { folder, start, stop, waitFor } = openFolder();
  const token = 'kubernetes-admin-token-0001';
  const [etcd, peer, origin] = [
    `http://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${await freePort()}`,
    `https://127.0.0.1:${await freePort()}`,
  ];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(folder, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(join(folder, 'tokens.csv'), `${token},admin,1,system:masters\n`);
  start(join(dirname(program), 'etcd'), [
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ]);
  await waitFor(() => fetch(`${etcd}/health`));
  start(program, [
    `--etcd-servers=${etcd}`,
    '--cert-dir=.',
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    `--secure-port=${new URL(origin).port}`,
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    '--service-account-key-file=accounts.key',
    '--service-account-signing-key-file=accounts.key',
    `--service-account-issuer=${origin}`,
    '--service-cluster-ip-range=10.0.0.0/24',
  ]);
  const certificate = join(folder, 'apiserver.crt');
  const api = await waitFor(async () => {
    const dispatcher = new Agent({ connect: { ca: readFileSync(certificate) } });
    const call = makeApi(origin, { authorization: `Bearer ${token}` }, dispatcher);
    await call('GET', '/api/v1/namespaces/default');
    await call('GET', '/openapi/v3/apis/apps/v1');
    return call;
  });
  return { origin, token, certificate, api, stop };
}

export async function startVault() {
  const program = condaProgram('vault', ['vault=2.0']);
  const { start, stop, waitFor } = openFolder();
  const token = 'vault-root-token-0001';
  const address = `127.0.0.1:${await freePort()}`;
  start(program, [
    'server',
    '-dev',
    '-dev-no-store-token',
    `-dev-root-token-id=${token}`,
    `-dev-listen-address=${address}`,
  ]);
  const origin = `http://${address}`;
  const api = makeApi(`${origin}/v1`, { 'x-vault-token': token });
  await waitFor(() => api('GET', '/secret/config'));
  return { origin, token, api, stop };
}
