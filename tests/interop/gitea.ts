// A real Gitea on loopback, with SQLite and no network. It is both an API and an OAuth provider.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { condaProgram, findProgram, freePort, retry, runProgram } from './programs.js';

const NOBODY = 65534;

/** For `describe.skipIf`. */
export const lacksGitea = !findProgram('micromamba');
if (lacksGitea) console.warn('The tests against Gitea are skipped, since micromamba is missing.');

/** `oauth2` holds settings of that section, such as `ACCESS_TOKEN_EXPIRATION_TIME`. */
export async function startGitea({ oauth2 = {} } = {}) {
  const program = condaProgram('gitea', ['gitea=1.25.5']);
  const folder = mkdtempSync(join(tmpdir(), 'gitea-'));
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const settings = {
    server: {
      HTTP_ADDR: '127.0.0.1',
      HTTP_PORT: port,
      ROOT_URL: `${origin}/`,
      OFFLINE_MODE: true,
      DISABLE_SSH: true,
    },
    database: { DB_TYPE: 'sqlite3', SQLITE_JOURNAL_MODE: 'WAL', SQLITE_TIMEOUT: 10_000 },
    security: { INSTALL_LOCK: true, PASSWORD_HASH_ALGO: 'pbkdf2_v1' },
    'cron.update_checker': { ENABLED: false },
    log: { LEVEL: 'Error' },
    oauth2: { JWT_SIGNING_ALGORITHM: 'HS256', ...oauth2 },
  };
  const file = join(folder, 'app.ini');
  const lines = Object.entries(settings).flatMap(([section, values]) => [
    `[${section}]`,
    ...Object.entries(values).map(([key, value]) => `${key} = ${value}`),
  ]);
  writeFileSync(file, `${lines.join('\n')}\n`);
  // Gitea refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) for (const path of [folder, file]) chownSync(path, NOBODY, NOBODY);
  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, USER: 'gitea' },
    ...user,
  };
  const shared = ['--work-path', folder, '--config', file];
  const gitea = async (...args: string[]) => {
    const { code, stdout, stderr } = await runProgram(program, [...shared, ...args], options);
    if (code !== 0) throw new Error(`gitea ${args[0]} failed (${code}).\n${stdout}${stderr}`);
    return stdout;
  };

  await gitea('migrate');
  const child = spawn(program, [...shared, 'web'], { ...options, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  await retry(() => fetch(`${origin}/api/healthz`)).catch(async (error) => {
    await stop();
    throw error;
  });

  /** Gives the user's password and token, and `api(method, path, body)`, which calls as them. */
  async function addUser(name: string) {
    const password = `${name}-Passw0rd-${port}`;
    const account = ['--username', name, '--password', password, '--email', `${name}@example.com`];
    await gitea('admin', 'user', 'create', ...account, '--must-change-password=false');
    const request = async (authorization: string, method: string, path: string, body?: object) => {
      const response = await fetch(`${origin}/api/v1${path}`, {
        method,
        headers: { authorization, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
      return text ? JSON.parse(text) : undefined;
    };
    const { sha1: token } = await request(
      `Basic ${btoa(`${name}:${password}`)}`,
      'POST',
      `/users/${name}/tokens`,
      { name: 'tests', scopes: ['all'] },
    );
    const api = (method: string, path: string, body?: object) =>
      request(`token ${token}`, method, path, body);
    /** Gives `{client_id, client_secret}`. */
    const addOAuthClient = (redirectUris: string[], { confidential = true } = {}) =>
      api('POST', '/user/applications/oauth2', {
        name: 'The app',
        redirect_uris: redirectUris,
        confidential_client: confidential,
      });
    return { name, password, token, api, addOAuthClient };
  }

  return {
    origin,
    baseUrl: `${origin}/api/v1`,
    documentUrl: `${origin}/swagger.v1.json`,
    addUser,
    stop,
  };
}
