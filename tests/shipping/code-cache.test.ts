// A built app starts from bytecode where it can, and behaves the same where it cannot.
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../support/mcp.js';
import { buildApp, runNode, scratchProject } from '../support/project.js';

const APP = {
  'manifests/desk/app.yaml': 'name: desk\nversion: 1.0.0\n',
  'manifests/desk/note.yaml': `
domain: note
capabilities:
  note.text.get: { description: Give a text., handler: true, input: { fail: boolean } }`,
  // Only an ES module can do these.
  'domains/note/index.ts': `import { CapsmithError } from 'capsmith/runtime';
    const address = 'data:text/javascript,export default "late"';
    const { default: text } = await import(address);
    export default () => ({ handlers: { noteTextGet({ fail }) {
      if (fail) throw new CapsmithError('not_found', 'No note.');
      return [text, import.meta.url.endsWith('.mjs')];
    } } });`,
};

test('handlers stay ES modules, with a cache, a foreign one, and none', async () => {
  const entry = await buildApp(scratchProject(APP), 'desk');
  const cache = join(entry, '../.code-cache');
  const files = () => readdirSync(cache).map((name) => join(cache, name));
  const identities = () => files().map((file) => statSync(file).ino);
  const works = async () =>
    expect(await runNode([entry, 'note', 'text', 'get'])).toEqual({
      code: 0,
      stdout: '["late",true]\n',
      stderr: '',
    });

  await works();
  const first = identities();
  expect(first.length).toBeGreaterThan(1);
  // V8 took the cache, or it would have been written again.
  await works();
  expect(identities()).toEqual(first);
  const failed = await runNode([entry, 'note', 'text', 'get', '--fail']);
  expect(failed.stderr).toBe('desk: No note.\n');

  for (const file of files()) writeFileSync(file, `command\n${'from another V8 '.repeat(4)}`);
  await works();
  expect(Math.max(...files().map((file) => statSync(file).size))).toBeGreaterThan(10_000);

  rmSync(cache, { recursive: true });
  writeFileSync(cache, 'A file stands where the folder would be.');
  await works();
});

test('a server that is killed right after its tool list has kept its bytecode', async () => {
  const entry = await buildApp(scratchProject(APP), 'desk');
  const { client, tools } = await connect(entry, { client: 'v1' });
  await tools();
  process.kill(client.transport.pid, 'SIGKILL');
  expect(readdirSync(join(entry, '../.code-cache')).length).toBeGreaterThan(1);
});
