// A handler may do whatever an ES module can.
import { expect, test } from 'vitest';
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

test('a CommonJS file of a handler may require the runtime', async () => {
  const project = scratchProject({
    ...APP,
    'domains/note/old.cjs': "exports.Failure = require('capsmith/runtime').CapsmithError;",
    'domains/note/index.ts': `import { Failure } from './old.cjs';
      export default () => ({ handlers: { noteTextGet() { throw new Failure('not_found', 'No note.'); } } });`,
  });
  const { stderr } = await runNode([await buildApp(project, 'desk'), 'note', 'text', 'get']);
  expect(stderr).toBe('desk: No note.\n');
});

test('handlers stay ES modules', async () => {
  const entry = await buildApp(scratchProject(APP), 'desk');
  expect(await runNode([entry, 'note', 'text', 'get'])).toEqual({
    code: 0,
    stdout: '["late",true]\n',
    stderr: '',
  });
  const failed = await runNode([entry, 'note', 'text', 'get', '--fail']);
  expect(failed.stderr).toBe('desk: No note.\n');
});
