import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { mockApi } from '../support/api.js';
import { filesOf, readPage } from '../support/manual.js';
import { buildApp, capsmith, ROOT, runNode, scratchProject } from '../support/project.js';

const page = readPage('docs/manifests.md');
const blocks = filesOf(page);
const BROKEN = `name: broken
version: 1.0.0
api:
  baseURL: https://api.example.com
  headers: { Authorization: Bearer 0123456789 }
`;

test('each command on the page sends the request beside it', async () => {
  const cwd = scratchProject({
    ...Object.fromEntries(blocks.filter(([path]) => path.includes('/shop/'))),
    'scan.png': 'picture',
  });
  const entry = await buildApp(cwd, 'shop');
  const api = await mockApi();
  const rows = [...page.matchAll(/^\| `shop (.+?)` \| `(.+?)` \| ?`?(.*?)`? \|$/gm)];
  expect(rows).toHaveLength(4);
  for (const [, command, request, body] of rows) {
    expect(
      await runNode([entry, ...command.split(' ')], { cwd, env: { BASE_URL: api.origin } }),
    ).toMatchObject({ code: 0 });
    const sent = api.requests.at(-1);
    expect(`${sent.method} ${sent.url}`).toBe(request);
    expect(`${sent.body}`).toEqual(
      body === 'multipart' ? expect.stringMatching(/filename="scan.png".*picture/s) : body,
    );
  }
});

test('all mistakes are reported in one run, each with its place', async () => {
  const cwd = scratchProject({ 'manifests/broken/app.yaml': BROKEN });
  expect((await capsmith(cwd, 'generate')).stderr.trimEnd().split('\n')).toEqual([
    'manifests/broken/app.yaml:4:3: "baseURL" is not a known key here. Did you mean "baseUrl"?',
    'manifests/broken/app.yaml:5:14: "Authorization" holds a credential. A manifest never holds a secret: write {variable: NAME}.',
  ]);
});

test('the published schemas are valid draft 7, and alone tell the sound examples from the broken one', () => {
  const ajv = new Ajv({ strict: false, validateFormats: false });
  for (const name of ['app', 'domain', 'shared'].map((kind) => `${kind}.schema.json`))
    ajv.addSchema(JSON.parse(readFileSync(join(ROOT, 'schema', name), 'utf8')), name);
  for (const [path, text] of blocks)
    expect(
      ajv.validate(`${path.endsWith('app.yaml') ? 'app' : 'domain'}.schema.json`, parse(text)),
      path,
    ).toBe(true);
  expect(ajv.validate('app.schema.json', parse(BROKEN))).toBe(false);
});
