import { describe, expect, onTestFinished, test } from 'vitest';
import { BEARER, CONNECTIONS, connect, connectTo, startServer, textOf } from '../support/mcp.js';
import {
  EMPLOYEES,
  ENTRY,
  formsOf,
  GATE,
  SUBSCRIPTION_TOKEN,
  startSite,
  TOKEN,
  VALID,
} from './site.js';

test.for(CONNECTIONS)(
  'the $client client works the built server over $transport',
  async (connection) => {
    const site = await startSite();
    const { tools, call, close, stderr } = await connect(ENTRY, { ...connection, env: site.env });
    onTestFinished(close);

    const readOnly = Object.fromEntries(
      (await tools()).map(({ name, annotations }) => [name, annotations.readOnlyHint]),
    );
    expect(readOnly).toEqual({
      noterp_employee_list: true,
      noterp_user_list: true,
      noterp_request_read: false,
      noterp_request_execute: false,
    });

    site.gate = () => ({ json: { response: 'NOK', vigente: false } });
    const blocked = await call('noterp_user_list');
    expect(blocked.isError).toBe(true);
    expect(textOf(blocked)).toContain('subscription');
    expect(site.calls()).toEqual([]);

    site.gate = () => VALID;
    expect(textOf(await call('noterp_employee_list'))).toBe('[{"id":1}]');
    await call('noterp_user_list');
    await call('noterp_user_list', { active: false });
    await call('noterp_request_read', { path: '/reports/{TOKEN}', query: { year: 2027 } });
    const unconfirmed = await call('noterp_request_execute', {
      method: 'POST',
      path: '/api/usuarios',
    });
    expect(unconfirmed.isError).toBe(true);
    expect(textOf(unconfirmed)).toContain('waits for a person');
    expect(site.calls().map(({ method, url }) => `${method} ${url}`)).toEqual([
      `GET ${EMPLOYEES}/${encodeURIComponent(TOKEN)}`,
      'GET /api/usuarios?activo=true',
      'GET /api/usuarios?activo=false',
      `GET /reports/${encodeURIComponent(TOKEN)}?year=2027`,
    ]);
    // The refusal was asked again, and the valid answer was not.
    expect(site.checks().map(({ url }) => url)).toEqual(
      Array(2).fill(`${GATE}/${encodeURIComponent(SUBSCRIPTION_TOKEN)}`),
    );
    // Neither the caller's token nor the site's goes out as a header.
    expect(
      [...site.calls(), ...site.checks()].filter(({ headers }) => headers.authorization),
    ).toEqual([]);

    const echoes = [
      TOKEN,
      SUBSCRIPTION_TOKEN,
      ...(connection.transport === 'stdio' ? [] : [BEARER]),
    ].flatMap(formsOf);
    for (const status of [200, 400]) {
      site.respond = ({ url }) => ({ status, json: { url, echoes } });
      for (const result of [
        await call('noterp_employee_list'),
        await call('noterp_request_read', { path: '/x/{TOKEN}' }),
      ]) {
        expect(Boolean(result.isError)).toBe(status === 400);
        expect(textOf(result)).toContain('[masked]');
        for (const echo of echoes) expect(textOf(result) + stderr()).not.toContain(echo);
      }
    }
  },
);

describe.for(['streamable-http', 'sse'])('bearer tokens over %s', (TRANSPORT) => {
  test('without one the server does not start', async () => {
    const { code, stderr } = await (await startSite()).cli(['mcp'], { TRANSPORT, PORT: '0' });
    expect(code).toBe(1);
    expect(stderr).toContain('MCP_BEARER_TOKEN');
  });

  test('each listed token works, and every route but /healthz refuses any other', async () => {
    const site = await startSite();
    const tokens = { v1: 'the-outgoing-bearer-token', v2: 'the-incoming-bearer-token' };
    const server = await startServer(ENTRY, {
      ...site.env,
      TRANSPORT,
      MCP_BEARER_TOKEN: `${tokens.v1}, ${tokens.v2}`,
    });
    onTestFinished(() => server.child.kill('SIGKILL'));

    expect((await fetch(`${server.origin}/healthz`)).status).toBe(200);
    const routes = [
      'POST /api',
      ...(TRANSPORT === 'sse' ? ['GET /sse', 'POST /messages'] : ['POST /mcp', 'GET /mcp']),
    ];
    for (const [method, path] of routes.map((route) => route.split(' '))) {
      for (const authorization of [
        '',
        'Bearer ',
        `Bearer ${tokens.v1}x`,
        `Bearer ${tokens.v1.slice(0, -1)}`,
        `Basic ${tokens.v1}`,
      ]) {
        const { status } = await fetch(server.origin + path, {
          method,
          headers: authorization ? { authorization } : {},
        });
        expect(status, `${method} ${path} with "${authorization}"`).toBe(401);
      }
    }
    const foreign = await server.post(
      '/api',
      { action: 'noterp.user.list' },
      { authorization: `Bearer ${tokens.v1}`, origin: 'https://site.example' },
    );
    expect(foreign.status).toBe(403);
    expect([...site.checks(), ...site.calls()]).toEqual([]);

    for (const [client, token] of Object.entries(tokens)) {
      await expect(
        connectTo(server.url, { client, token: 'a-retired-bearer-token' }),
      ).rejects.toThrow();
      const { call, close } = await connectTo(server.url, { client, token });
      expect(textOf(await call('noterp_user_list'))).toBe('[{"id":1}]');
      await close();
      expect(server.stderr()).not.toContain(token);
    }
  });
});
