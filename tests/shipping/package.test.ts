// What the published package holds is whole: its manual's links, and what its runtime imports.

import { readdirSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, read } from '../support/project.js';

const { files, dependencies } = JSON.parse(read(ROOT, 'package.json'));
const isPacked = (path) =>
  ['README.md', 'LICENSE', ...files].some((each) => `${path}/`.startsWith(`${each}/`));
const filesIn = (folder, extension) =>
  readdirSync(posix.join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(extension))
    .map((name) => posix.join(folder, name));

test('every relative link of the manual leads to a file that is packed too', () => {
  const targets = ['README.md', 'CHANGELOG.md', ...filesIn('docs', '.md')].flatMap((page) =>
    [
      ...read(ROOT, page)
        .replace(/^```.*?^```/gms, '')
        .matchAll(/\]\((?!\w+:)([^)\s#]+)/g),
    ].map(([, link]) => posix.join(posix.dirname(page), link)),
  );
  expect(targets).toContain('docs/cli.md');
  expect([...new Set(targets)].filter((path) => !isPacked(path))).toEqual([]);
});

test('every package that an app is bundled with is installed with the toolkit', () => {
  // The sandbox's thread is bundled when the toolkit is compiled.
  const modules = filesIn('dist/runtime', '.js').filter(
    (path) => !path.endsWith('sandbox/thread.js'),
  );
  const imported = modules.flatMap((path) =>
    [
      ...read(ROOT, path).matchAll(
        /(?:^(?:import|export|}).* from |^import |\bimport\()"([^.#"][^"]*)"/gm,
      ),
    ]
      .filter(([, name]) => !isBuiltin(name))
      .map(([, name]) => /^(?:@[^/]+\/)?[^/]+/.exec(name)[0]),
  );
  expect(imported).toContain('undici');
  expect([...new Set(imported)].filter((name) => !(name in dependencies))).toEqual([]);
});
