// A built app behind a proxy that ends TLS and serves it under a path, and a client's ID document.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import https from 'node:https';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Agent, fetch as fetchWith } from 'undici';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startServer, textOf } from '../support/mcp.js';
import { buildApp, read, scratchProject } from '../support/project.js';
import { GIT_APP } from './git-app.js';
import { ISSUER, openSite } from './site.js';
import {
  CLIENT_ENV,
  clientState,
  openBrowser,
  REDIRECT,
  signIn,
  startProvider,
} from './stand-ins.js';

// In this process alone, the test's own server on loopback counts as a public one.
vi.mock('../../plugins/sign-in/node/public-fetch.js', async (original) => {
  const { createPublicFetch } = await original();
  return {
    createPublicFetch: () => createPublicFetch({ isPublic: (address) => address === '127.0.0.1' }),
  };
});

describe.skipIf(spawnSync('openssl', ['version']).status !== 0)('over HTTPS', () => {
  const tls = {};
  beforeAll(() => {
    const folder = scratchProject();
    const words =
      'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert';
    execFileSync('openssl', words.split(' '), { cwd: folder, stdio: 'ignore' });
    Object.assign(tls, { key: read(folder, 'key'), cert: read(folder, 'cert') });
  });

  async function listen(answer) {
    const server = https.createServer(tls, answer).listen(0, '127.0.0.1');
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, 'listening');
    return `https://127.0.0.1:${server.address().port}`;
  }

  async function serveDocument() {
    const asked = [];
    const origin = await listen(({ url }, response) => {
      asked.push(url);
      response.end(
        JSON.stringify({
          client_id: origin + url,
          client_name: 'Agent',
          redirect_uris: [REDIRECT],
        }),
      );
    });
    return { asked, state: { ...clientState(), clientMetadataUrl: `${origin}/client.json` } };
  }

  test('people sign in and connect accounts through a proxy, under a path', async () => {
    const provider = await startProvider();
    onTestFinished(provider.close);
    const origin = await listen((incoming, outgoing) => {
      const path = incoming.url.replace(/^\/tools\//, '/');
      if (path === incoming.url && !path.startsWith('/.well-known/'))
        return outgoing.writeHead(404).end();
      const { method, headers } = incoming;
      incoming.pipe(
        request(server.origin + path, { method, headers }, (reply) =>
          reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
        ),
      );
    });
    const files = Object.fromEntries(GIT_APP);
    const id = { authorizationUrl: '/authorize', tokenUrl: '/token', userInfo: { url: '/user' } };
    files['manifests/git/app.yaml'] = { name: 'git', version: '1.0.0', api: { auth: { id } } };
    const project = scratchProject(files);
    const url = `${origin}/tools/mcp`;
    const server = await startServer(await buildApp(project, 'git'), {
      ...CLIENT_ENV,
      BASE_URL: provider.origin,
      MCP_SIGN_IN: 'api',
      MCP_PUBLIC_URL: url,
      MCP_BEARER_TOKEN: 'token-of-bob name=bob',
      STORE_URL: `file:${project}/store`,
    });
    const dispatcher = new Agent({ connect: { ca: tls.cert } });
    const send = (to, init) => fetchWith(to, { ...init, dispatcher });
    const list = async (token) => {
      const client = new Client({ name: 'tests', version: '1.0.0' });
      const requestInit = { headers: { authorization: `Bearer ${token}` } };
      await client.connect(
        new StreamableHTTPClientTransport(new URL(url), { fetch: send, requestInit }),
      );
      onTestFinished(() => client.close());
      return textOf(await client.callTool({ name: 'repo_repo_list', arguments: {} }));
    };

    const ada = await signIn(url, 'ada', { send });
    expect(await list(ada.kept.tokens.access_token)).toContain('"user":"ada"');
    const browser = openBrowser('bob', send);
    const page = await browser.open(/https:\S+/.exec(await list('token-of-bob'))[0]);
    await browser.submit(page, { token: 'token-of-bob' });
    expect([...browser.cookies.keys()]).toEqual(['__Host-mcp-form', '__Host-mcp-session']);
    expect(await list('token-of-bob')).toContain('"user":"bob"');

    const { asked, state } = await serveDocument();
    const refused = await browser.open(
      `${origin}/tools/oauth/authorize?client_id=${state.clientMetadataUrl}`,
    );
    expect([refused.text, asked]).toEqual([expect.stringContaining('no public address'), []]);
  });

  test('the official client signs in by its ID document, whose certificate is checked', async () => {
    const { asked, state } = await serveDocument();
    const site = await openSite();
    const refused = await site.send(
      `${ISSUER}/oauth/authorize?client_id=${state.clientMetadataUrl}`,
    );
    expect(await refused.text()).toMatch(/self.signed certificate/);
    const { get } = https;
    vi.spyOn(https, 'get').mockImplementation((url, options) =>
      get(url, { ...options, ca: tls.cert }),
    );
    const ada = await site.signIn('ada', { state });
    expect([(await site.call(ada)).data.user, asked]).toEqual(['ada', ['/client.json']]);
  });
});
