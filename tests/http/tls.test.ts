// Node reads its extra authorities at start-up, so these run a built app.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { connect as connectSocket } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, textOf } from '../support/mcp.js';
import { buildApp, runNode, scratchProject } from '../support/project.js';

describe.skipIf(spawnSync('openssl', ['version']).status !== 0)('HTTPS', () => {
  const tunnels = [];
  const servers = [];
  const app = {};

  async function listen(server) {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return server.address().port;
  }

  beforeAll(async () => {
    const project = scratchProject({
      'manifests/shop/app.yaml': { name: 'shop', version: '1.0.0', api: {} },
      'manifests/shop/shop.yaml': {
        domain: 'shop',
        capabilities: {
          'shop.order.list': { description: 'Lists orders.', endpoint: 'GET /orders' },
        },
      },
    });
    const request =
      'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert';
    execFileSync('openssl', request.split(' '), { cwd: project, stdio: 'ignore' });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(project, name)));
    const port = await listen(createServer({ key, cert }, (_, response) => response.end('[1]')));
    const proxy = createProxy().on('connect', ({ url, headers }, socket) => {
      tunnels.push([url, headers.authorization]);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      const onward = connectSocket(port, '127.0.0.1');
      for (const end of [socket, onward]) end.on('error', () => end.destroy());
      socket.pipe(onward).pipe(socket);
    });
    app.env = {
      BASE_URL: `https://127.0.0.1:${port}`,
      TOKEN: 'the-real-key',
      API_RETRIES: '0',
      NODE_EXTRA_CA_CERTS: join(project, 'cert'),
    };
    app.proxy = `http://127.0.0.1:${await listen(proxy)}`;
    app.entry = await buildApp(project, 'shop');
  });
  afterAll(() => {
    for (const server of servers) server.close().closeAllConnections();
  });

  const command = async (env) => {
    const { stdout, stderr } = await runNode([app.entry, 'shop', 'order', 'list'], {
      env: { ...app.env, ...env },
    });
    return (stdout + stderr).replace(/\s+/g, '');
  };
  const server = async (env) =>
    textOf(
      await (await connect(app.entry, { env: { ...app.env, ...env } })).call('shop_order_list'),
    );

  test.each([
    ['a command', command],
    ['a server', server],
  ])('%s trusts only known authorities', async (_, run) => {
    expect(await run({})).toBe('[1]');
    expect(await run({ NODE_EXTRA_CA_CERTS: '' })).toContain('SELF_SIGNED_CERT');
  });

  test('HTTPS_PROXY is tunnelled through, and sees no credential', async () => {
    expect(await command({ HTTPS_PROXY: app.proxy })).toBe('[1]');
    expect(tunnels).toEqual([[new URL(app.env.BASE_URL).host, undefined]]);
  });
});
