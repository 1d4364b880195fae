// The README and the configuration page are true, and the manual's links lead somewhere.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { documentOf } from './import/documents.js';
import { mockApi } from './support/api.js';
import { blocksOf, readPage, runLines } from './support/manual.js';
import { connect } from './support/mcp.js';
import { buildApp, ROOT, runNode, scratchProject, writeFiles } from './support/project.js';

const filesIn = (folder, extension) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(extension))
    .map((name) => `${folder}/${name}`);
const proseOf = (page) => readPage(page).replace(/^```.*?^```/gms, '');

const OWN_API = readPage('README.md').split('## Your own API')[1];
const USER_APP = {
  'manifests/api/app.yaml': 'name: api\nversion: 1.0.0\n',
  'manifests/api/user.yaml': blocksOf(OWN_API, 'yaml')[0],
};

test('"Your own API" ends with an entry that a client can start', async () => {
  const [cwd, api] = [
    scratchProject({ 'openapi.yaml': documentOf({ 'GET /orders': {} }) }),
    await mockApi(),
  ];
  const printed = await runLines(blocksOf(OWN_API, 'sh')[0], cwd);
  const { args, env } = JSON.parse(printed).mcpServers.api;
  expect([args[1], Object.keys(env)]).toEqual([
    'mcp',
    expect.arrayContaining(['TRANSPORT', 'BASE_URL', 'TOKEN']),
  ]);
  const client = await connect(args[0], {
    env: { ...env, BASE_URL: api.origin, TOKEN: 'a-secret-token' },
  });
  await client.call('order_order_list', {});
  await client.close();
  expect(api.requests).toMatchObject([
    { url: '/orders', headers: { authorization: 'Bearer a-secret-token' } },
  ]);
});

test("the README's endpoint has the names that it says, and works with the configuration page's .env", async () => {
  const [cwd, api] = [scratchProject(USER_APP), await mockApi()];
  const entry = await buildApp(cwd, 'api');
  const [{ tool, cli, id, service }] = JSON.parse(
    readFileSync(join(cwd, 'generated/api/capabilities.json'), 'utf8'),
  ).capabilities;
  for (const name of [tool, `api ${cli}`, id, `${service}()`])
    expect(OWN_API).toContain(`\`${name}\``);

  writeFiles(cwd, {
    '.env': blocksOf(readPage('docs/configuration.md'), 'dotenv')[0].replace(
      'https://erp.example.com',
      api.origin,
    ),
  });
  expect(await runNode([entry, ...cli.split(' ')])).toMatchObject({ code: 0 });
  expect(api.requests).toMatchObject([
    { url: '/api/api/usuarios?activo=true', headers: { authorization: 'Bearer a1#b2' } },
  ]);
  expect((await runNode([entry, 'doctor'])).stdout).toContain('Callers have read access.');
});

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test.for(['README.md', ...filesIn('docs', '.md')])('every relative link in %s resolves', (page) => {
  const links = [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => link);
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return (
      !existsSync(join(ROOT, target)) ||
      (anchor !== undefined && !anchorsOf(target).includes(anchor))
    );
  });
  expect(broken).toEqual([]);
});

test("the configuration page's tables are those that the table of variables gives", async () => {
  const script = join(ROOT, 'scripts/configuration-page.mjs');
  expect(await runNode([script, '--check'])).toMatchObject({ code: 0, stderr: '' });
});

test('every variable that the runtime and the example apps read is on the configuration page', () => {
  const source = ['runtime', 'plugins', 'domains']
    .flatMap((folder) => filesIn(folder, '.ts'))
    .map(readPage)
    .join('\n');
  const names = [
    ...source.matchAll(/\b(?:given\.|env\.|env\['|\w+\(\s*[\w.#]*env,\s*')([A-Z][A-Z_]+)\b/g),
  ].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(['ENV_FILE', 'SYNAPSE_DATA_DIR']));
  const page = readPage('docs/configuration.md');
  expect([...new Set(names)].filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
