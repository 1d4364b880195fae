import { spawn } from 'node:child_process';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { printStatements } from '../../generator/emit/printer.js';
import {
  CAPSMITH,
  capsmith,
  cleanEnv,
  read,
  scratchProject,
  writeFiles,
} from '../support/project.js';
import { eventually } from '../support/waiting.js';
import { documentOf, edit, replying, SHOP } from './shop.js';

const pet = (name) => ({ type: 'object', properties: { [name]: { type: 'string' } } });
const PETS = {
  'spec/api.json': documentOf({
    '/pets': { get: { responses: replying({ $ref: 'parts/pet.json' }) } },
  }),
  'manifests/pets/app.yaml': 'name: pets\nversion: 1.0.0\napi:\n  openapi: ../../spec/api.json\n',
};

/** Gives what reads its messages so far. */
function startWatching(folder, ...nodeOptions) {
  const child = spawn(process.execPath, [...nodeOptions, CAPSMITH, 'generate', '--watch'], {
    cwd: folder,
    env: cleanEnv(),
  });
  onTestFinished(() => void child.kill());
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  return () => stderr;
}

test('--watch follows manifests and documents, through half-typed files and replaced folders', async () => {
  const folder = scratchProject({ ...PETS, 'spec/parts/pet.json': pet('nickname') });
  const stderr = startWatching(folder);
  const types = () => read(folder, 'generated/pets/types.ts');
  await eventually(stderr).toContain('Watching');

  writeFiles(folder, { 'spec/parts/pet.json': '{"type": ' });
  await eventually(stderr).toContain('spec/parts/pet.json:');
  expect(types()).toContain('nickname');
  writeFiles(folder, { 'spec/parts/saved.tmp': pet('breed') });
  renameSync(join(folder, 'spec/parts/saved.tmp'), join(folder, 'spec/parts/pet.json'));
  await eventually(types).toContain('breed');

  for (const name of ['colour', 'weight']) {
    rmSync(join(folder, 'spec/parts'), { recursive: true });
    writeFiles(folder, { 'spec/parts/pet.json': pet(name) });
    await eventually(types).toContain(name);
  }

  writeFiles(folder, SHOP);
  await eventually(() => read(folder, 'generated/shop/service.ts')).toContain('stockItemList');
  edit(folder, 'manifests/shop/stock.yaml', 'List the items.', '[half');
  await eventually(stderr).toContain('manifests/shop/stock.yaml:');
  edit(folder, 'manifests/shop/stock.yaml', '[half', 'Count the crates.');
  await eventually(() => read(folder, 'generated/shop/service.ts')).toContain('Count the crates');

  // What was kept from run to run gives what a fresh run gives.
  await eventually(stderr).toMatch(/Watching for changes.\n$/);
  expect(await capsmith(folder, 'generate', '--check')).toMatchObject({ code: 0 });
});

test('--watch wakes when a file that it reported missing is created', async () => {
  const folder = scratchProject({
    'manifests/desk/app.yaml': 'name: desk\nversion: 1.0.0\napi:\n  openapi: ../../spec/api.json\n',
    'manifests/desk/note.yaml':
      'domain: note\ncapabilities:\n  note.text.get: { description: Get the text., handler: true }\n',
  });
  const stderr = startWatching(folder);
  await eventually(stderr).toMatch(/spec\/api.json.*domains\/note\/index.ts.*Watching/s);
  writeFiles(folder, { 'spec/api.json': documentOf({ '/pets': { get: {} } }) });
  await eventually(stderr).toMatch(
    /Watching for changes.\n[^\n]*domains\/note\/index.ts[^\n]*\nWatching for changes.\n$/,
  );
  writeFiles(folder, { 'domains/note/index.ts': 'export default () => ({ handlers: {} });' });
  await eventually(stderr).toContain('desk: 2 capabilities exposed');
});

test('--watch sees the file that a $ref found missing', async () => {
  const folder = scratchProject(PETS);
  await eventually(startWatching(folder)).toContain('Watching');
  writeFiles(folder, { 'spec/parts/pet.json': pet('breed') });
  await eventually(() => read(folder, 'generated/pets/types.ts')).toContain('breed');
});

test('--watch sees a part of a document that is saved just after its first reading', async () => {
  const folder = scratchProject({
    ...PETS,
    'spec/parts/pet.json': pet('nickname'),
    'saved.json': pet('breed'),
    'save.cjs': `const fs = require('node:fs');
      const { readFileSync } = fs;
      fs.readFileSync = (file, ...rest) => {
        const content = readFileSync(file, ...rest);
        if (/pet.json$/.test(file) && fs.existsSync('saved.json')) fs.renameSync('saved.json', file);
        return content;
      };`,
  });
  await eventually(startWatching(folder, '--require', './save.cjs')).toContain('Watching');
  await eventually(() => read(folder, 'generated/pets/types.ts')).toContain('breed');
});

test('--watch sees a policy that is added', async () => {
  const folder = scratchProject(SHOP);
  await eventually(startWatching(folder)).toContain('Watching');
  writeFiles(folder, { 'manifests/shop/app.policy.yaml': 'deny: [stock.item.list]\n' });
  await eventually(() => read(folder, 'generated/shop/capabilities.json')).toContain(
    '"policy":"deny","http":{"method":"GET","path":"/items"}',
  );
});

test('a printer that has failed still serves the next run', async () => {
  await expect(printStatements([{ kind: 'Unknown' }])).rejects.toThrow();
  expect(await printStatements([{ kind: 'Interface', name: 'Pet' }])).toContain('interface Pet');
});
