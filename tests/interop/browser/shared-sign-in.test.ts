// People sign in to a shared server in Chromium, with a real Gitea as the API and its OAuth
// provider. With SCREENSHOTS set to a folder, a picture of each page is saved there.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { GIT_APP } from '../../shared-sign-in/git-app.js';
import { clientState } from '../../shared-sign-in/stand-ins.js';
import { startApi } from '../../support/api.js';
import { connectTo, startServer, textOf } from '../../support/mcp.js';
import { buildApp, scratchProject } from '../../support/project.js';
import { lacksGitea, startGitea } from '../gitea.js';
import { debianProgram, freePort, npmPackages } from '../programs.js';

const MARKUP = '<img src=x onerror="document.title=1"> Agent';

describe.skipIf(lacksGitea)('a shared server in front of Gitea', () => {
  const users = {};
  const running = {};
  const stops = [];
  afterAll(() => Promise.all(stops.map((stop) => stop())));

  beforeAll(async () => {
    npmPackages(fileURLToPath(new URL('.', import.meta.url)));
    // Its tokens are refreshed during the test, and a refresh token works only once.
    const oauth2 = { ACCESS_TOKEN_EXPIRATION_TIME: 6, INVALIDATE_REFRESH_TOKENS: true };
    const gitea = await startGitea({ oauth2 });
    stops.push(gitea.stop);
    for (const name of ['ada', 'bob', 'cyril', 'mallory']) {
      users[name] = await gitea.addUser(name);
      await users[name].api('POST', '/user/repos', { name: `${name}-secrets`, private: true });
    }
    const port = await freePort();
    const client = await users.ada.addOAuthClient([`http://localhost:${port}/oauth/callback`]);
    const files = GIT_APP.map(([path, text]) => [
      path,
      text.replaceAll('https://git.example.com', gitea.origin),
    ]);
    const entry = await buildApp(scratchProject(Object.fromEntries(files)), 'git');
    const env = {
      BASE_URL: gitea.baseUrl,
      PORT: `${port}`,
      // Another site than Gitea's, so that the cookies must survive the way there and back.
      MCP_PUBLIC_URL: `http://localhost:${port}/mcp`,
      MCP_SIGN_IN: 'api',
      MCP_SIGN_IN_ALLOW: 'ada, id:2, cyril, mallory@example.com',
      MCP_BEARER_TOKEN: 'token-of-cyril name=cyril',
      CLIENT_ID: client.client_id,
      CLIENT_SECRET: client.client_secret,
    };
    const { chromium } = await import('playwright-core');
    const browser = await chromium.launch({
      executablePath: debianProgram('chromium'),
      args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'],
    });
    const callback = await startApi(({ url }) => ({
      headers: { 'content-type': 'text/html' },
      body: url.startsWith('/frame')
        ? `<iframe src="${decodeURIComponent(url.slice(7))}"></iframe>`
        : 'Done.',
    }));
    stops.push(() => browser.close(), callback.close);
    Object.assign(running, { browser, callback, entry, env, url: env.MCP_PUBLIC_URL });
    running.server = await startServer(entry, env);
  });

  const picture = (page, name) =>
    process.env.SCREENSHOTS &&
    page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  const newPage = () => running.browser.newPage({ viewport: { width: 800, height: 680 } });

  async function signInAtGitea(page, name, button = 'Authorize') {
    await page.fill('#user_name', name);
    await page.fill('#password', users[name].password);
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: button }).click();
  }

  /** Starts as a client does that knows only the URL, and opens the page that it is sent to. */
  async function begin({ isOld = false, ...metadata } = {}) {
    const state = clientState({
      redirect_uris: [`${running.callback.origin}/callback`],
      ...metadata,
    });
    const transport = () =>
      new (isOld ? OldTransport : StreamableHTTPClientTransport)(new URL(running.url), {
        authProvider: state,
      });
    const newClient = () => new (isOld ? OldClient : Client)({ name: 'tests', version: '1.0.0' });
    const first = transport();
    await expect(newClient().connect(first)).rejects.toThrow(/Unauthorized/i);
    const page = await newPage();
    await page.goto(state.kept.redirects.pop().href);
    const finish = async () => {
      await page.waitForURL(`${state.redirectUrl}?*`);
      const answer = new URL(page.url()).searchParams;
      await first.finishAuth(isOld ? answer.get('code') : answer);
      const client = newClient();
      await client.connect(transport());
      stops.push(() => client.close());
      return async (name, input = {}) => textOf(await client.callTool({ name, arguments: input }));
    };
    return { page, finish };
  }

  // A note on paging follows the data.
  const namesIn = (text) => JSON.parse(text.split('\n')[0]).map(({ full_name }) => full_name);

  test('two users sign in through the official clients, and each sees only their own', async () => {
    const calls = {};
    for (const name of ['ada', 'bob']) {
      const { page, finish } = await begin({ isOld: name === 'bob' });
      await picture(page, 'consent');
      await page.getByRole('button', { name: 'Allow' }).click();
      await signInAtGitea(page, name);
      calls[name] = await finish();
    }
    const { ada, bob } = calls;
    expect(namesIn(await ada('repo_repo_list'))).toEqual(['ada/ada-secrets']);
    expect(namesIn(await bob('repo_repo_list'))).toEqual(['bob/bob-secrets']);
    expect(await bob('repo_repo_get', { owner: 'ada', repo: 'ada-secrets' })).toMatch(/404/);
    await bob('repo_repo_create', { name: 'plans', private: true });
    await vi.waitFor(() =>
      expect(running.server.stderr()).toMatch(/"caller":"api:bob#2".*repo\.repo\.create/),
    );

    expect(await running.server.stop()).toBe(0);
    running.server = await startServer(running.entry, running.env);
    await new Promise((resolve) => setTimeout(resolve, 6000));
    const lists = await Promise.all([ada, bob, ada, bob].map((call) => call('repo_repo_list')));
    const [ofAda, ofBob] = [['ada/ada-secrets'], ['bob/bob-secrets', 'bob/plans']];
    expect(lists.map((text) => namesIn(text).sort())).toEqual([ofAda, ofBob, ofAda, ofBob]);
  });

  test('someone whose address is not verified is told so, and their client too', async () => {
    const { page } = await begin();
    await page.getByRole('button', { name: 'Allow' }).click();
    await signInAtGitea(page, 'mallory');
    await page.getByText('may not use git').waitFor();
    await picture(page, 'not-allowed');
    await page.getByRole('link').click();
    await page.waitForURL(/error=access_denied/);
  });

  test("a client's name stays text, and no other page can frame the consent", async () => {
    const { page } = await begin({
      client_name: MARKUP,
      redirect_uris: ['https://agent.example/callback'],
    });
    expect(await page.textContent('h1')).toContain(MARKUP);
    expect(await page.locator('img').count()).toBe(0);
    await page.setViewportSize({ width: 380, height: 800 });
    await picture(page, 'consent-remote');
    await page.goto(`${running.callback.origin}/frame?${encodeURIComponent(page.url())}`);
    expect(page.frames()[1].url()).toMatch(/^chrome-error:/);
  });

  test("a named token's holder connects an account by the link in an error", async () => {
    const { call } = await connectTo(running.url, { client: 'v1', token: 'token-of-cyril' });
    const page = await newPage();
    await page.goto(/http:\S+/.exec(textOf(await call('repo_repo_list')))[0]);
    await picture(page, 'connect');
    const enter = async (token) => {
      await page.getByLabel('Enter the token').fill(token);
      await page.keyboard.press('Enter');
    };
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.setViewportSize({ width: 380, height: 680 });
    await enter('token-of-cyrll');
    await page.getByRole('alert').waitFor();
    await picture(page, 'mistyped');
    await enter('token-of-cyril');
    await signInAtGitea(page, 'cyril', 'Cancel');
    await page.getByText('You cancelled the sign-in').waitFor();
    await picture(page, 'cancelled');
    await page.getByRole('link', { name: 'Start again' }).click();
    await page.getByRole('button', { name: 'Continue' }).click();
    await page.click('#authorize-app');
    await page.getByText('Your account is connected').waitFor();
    expect(namesIn(textOf(await call('repo_repo_list')))).toEqual(['cyril/cyril-secrets']);
    await page.reload();
    await page.getByText('Your account is connected').waitFor();
    await picture(page, 'connected');
  });
});
