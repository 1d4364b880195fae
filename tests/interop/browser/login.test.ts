// `login` against a real Gitea, which is both the API and the OAuth provider, in Chromium.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import {
  buildApp,
  capsmith,
  cleanEnv,
  read,
  runNode,
  scratchProject,
  writeFiles,
} from '../../support/project.js';
import { lacksGitea, startGitea } from '../gitea.js';
import { debianProgram, npmPackages } from '../programs.js';

const AUTH = `api:
  auth:
    gitea:
      type: oauth2
      authorizationUrl: /login/oauth/authorize
      tokenUrl: /login/oauth/access_token
      userInfo: { url: /api/v1/user }
`;
const WHO = ['user', 'user', 'get'];

describe.skipIf(lacksGitea)('an app made from a real Gitea', () => {
  const project = scratchProject();
  let gitea: Awaited<ReturnType<typeof startGitea>>;
  let ana: Awaited<ReturnType<typeof gitea.addUser>>;

  beforeAll(async () => {
    npmPackages(fileURLToPath(new URL('.', import.meta.url)));
    // Each command finds the token expired, and a refresh token that is used twice is refused.
    gitea = await startGitea({
      oauth2: { ACCESS_TOKEN_EXPIRATION_TIME: 4, INVALIDATE_REFRESH_TOKENS: true },
    });
    ana = await gitea.addUser('ana');
    const source = ['--from', gitea.documentUrl, '--base-url', gitea.baseUrl];
    expect(await capsmith(project, 'init', 'git', ...source)).toMatchObject({ code: 0 });
  });
  afterAll(() => gitea?.stop());

  test('works with no edit, from TOKEN or from a token given to login', async () => {
    const entry = await buildApp(project, 'git');
    expect(await runNode([entry, ...WHO], { env: { TOKEN: ana.token } })).toMatchObject({
      stdout: expect.stringContaining('ana@'),
    });
    await runNode([entry, 'login'], { input: ana.token });
    expect((await runNode([entry, ...WHO])).stdout).toContain('ana@');
    await runNode([entry, 'logout']);
    expect((await runNode([entry, ...WHO])).stderr).toContain('git login');
  });

  test('signs a person in through the browser, and keeps them signed in', async () => {
    const path = 'manifests/git/app.yaml';
    writeFiles(project, { [path]: read(project, path).replace('api:\n', AUTH) });
    const entry = await buildApp(project, 'git');
    const client = await ana.addOAuthClient(['http://127.0.0.1/'], { confidential: false });
    const child = spawn(process.execPath, [entry, 'login'], {
      env: cleanEnv({ CLIENT_ID: client.client_id }),
    });
    const exited = once(child, 'exit');
    let said = '';
    child.stderr.on('data', (text) => {
      said += text;
    });
    const { chromium } = await import('playwright-core');
    const browser = await chromium.launch({
      executablePath: debianProgram('chromium'),
      args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    });
    try {
      const page = await browser.newPage({ viewport: { width: 900, height: 500 } });
      await page.goto(await vi.waitFor(() => /http\S+(?=\n)/.exec(said)[0], 60_000));
      await page.fill('#user_name', ana.name);
      await page.fill('#password', ana.password);
      await page.keyboard.press('Enter');
      await page.click('#authorize-app');
      await page.getByRole('heading', { name: 'git is signed in' }).waitFor();
      if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
      expect(await exited).toEqual([0, null]);
    } finally {
      child.kill();
      await browser.close();
    }
    expect(said).toContain('as ana');

    for (let round = 0; round < 2; round++) {
      await new Promise((resolve) => setTimeout(resolve, 4000));
      const results = await Promise.all([1, 2, 3].map(() => runNode([entry, ...WHO])));
      for (const result of results)
        expect(result).toMatchObject({ stdout: expect.stringContaining('ana@'), stderr: '' });
    }
    expect((await runNode([entry, 'doctor'])).stdout).toContain('as ana');
    await runNode([entry, 'logout']);
    expect((await runNode([entry, ...WHO])).code).toBe(1);
  });
});
