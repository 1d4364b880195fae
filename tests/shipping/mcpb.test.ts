// A desktop bundle passes the official validator, and serves from wherever it is unpacked.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getMcpConfigForManifest, unpackExtension, validateManifest } from '@anthropic-ai/mcpb';
import { expect, test } from 'vitest';
import { installedFiles } from '../../generator/build/installed.js';
import { startApi } from '../support/api.js';
import { connect, textOf } from '../support/mcp.js';
import { capsmith, scratchProject } from '../support/project.js';

const TOKEN = 'bundle-secret-77aa01';
const packageOf = (folder, version, dependencies, code = '') => ({
  [`${folder}/package.json`]: JSON.stringify({ version, dependencies, type: 'module' }),
  [`${folder}/index.js`]: code,
});

test('a client runs the unpacked bundle with the settings that a user gave', async () => {
  const project = scratchProject({
    '.env': `TOKEN=${TOKEN}`,
    'build/desk/.env': `TOKEN=${TOKEN}`,
    'manifests/desk/app.yaml':
      'name: desk\nversion: 1.0.0\napi: { auth: { token: { type: bearer, variable: TOKEN } } }',
    'manifests/desk/ticket.yaml': `
domain: ticket
capabilities:
  ticket.ticket.list: { description: List the tickets., endpoint: GET /tickets }
  ticket.ticket.create: { description: Add one., endpoint: POST /tickets, mutates: true }`,
  });
  expect(await capsmith(project, 'build', 'desk', '--target', 'mcpb')).toMatchObject({ code: 0 });
  const outputDir = scratchProject();
  const mcpbPath = join(project, 'build/desk/desk.mcpb');
  expect(await unpackExtension({ mcpbPath, outputDir, silent: true })).toBe(true);
  expect(validateManifest(join(outputDir, 'manifest.json'))).toBe(true);
  expect(readdirSync(outputDir, { recursive: true }).join()).not.toContain('.env');

  const manifest = JSON.parse(readFileSync(join(outputDir, 'manifest.json'), 'utf8'));
  expect(manifest.user_config).toMatchObject({
    BASE_URL: { required: true, sensitive: false },
    TOKEN: { sensitive: true, default: '' },
  });
  const api = await startApi(() => ({ json: [{ id: 1 }] }));
  const { args, env } = await getMcpConfigForManifest({
    manifest,
    extensionPath: outputDir,
    systemDirs: {},
    pathSeparator: '/',
    userConfig: { BASE_URL: api.origin, TOKEN, MCP_ACCESS: 'read' },
  });
  expect(JSON.stringify(env)).not.toContain('user_config');
  const client = await connect(args, { env });
  expect(textOf(await client.call('ticket_ticket_list', {}))).toContain('[{"id":1}]');
  await client.call('ticket_ticket_create', {}).catch(() => {});
  await client.close();
  api.close();
  expect(api.requests).toMatchObject([{ headers: { authorization: `Bearer ${TOKEN}` } }]);
});

test("handlers' packages come with what they need, each version where Node will find it", () => {
  const root = scratchProject({
    ...packageOf('lib/node_modules/a', '1.0.0', { b: '1', c: '1' }),
    ...packageOf('lib/node_modules/a/node_modules/b', '1.0.0', { a: '1' }),
    ...packageOf('lib/node_modules/b', '2.0.0'),
    ...packageOf('lib/node_modules/c', '1.0.0', { b: '2' }),
    ...packageOf('lib/node_modules/unused', '1.0.0'),
    'lib/node_modules/c/.env': 'TOKEN=secret',
  });
  const files = installedFiles(new Map([['a', join(root, 'lib/node_modules/a')]]));
  const versions = [...files]
    .filter(([path]) => !path.endsWith('index.js'))
    .map(([path, bytes]) => `${path.replaceAll('node_modules/', '')} ${JSON.parse(bytes).version}`);
  expect(versions).toEqual([
    'a/package.json 1.0.0',
    'b/package.json 1.0.0',
    'c/package.json 1.0.0',
    'c/b/package.json 2.0.0',
  ]);
});
