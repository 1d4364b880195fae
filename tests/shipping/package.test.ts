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

test('every package that the toolkit or an app imports is installed with the toolkit', () => {
  // The sandbox's thread is bundled when the toolkit is compiled.
  const modules = ['generator', 'runtime', 'plugins']
    .flatMap((folder) => filesIn(`dist/${folder}`, '.js'))
    .filter((path) => !/scripts\/node\/(?:thread|source)\.js$/.test(path));
  // A name that starts with `$` stands in a template of generated code.
  const imported = modules.flatMap((path) =>
    [
      ...read(ROOT, path).matchAll(
        /(?:^(?:import|export|}).* from |^import |\b(?:import|require\d?)\()"([^.#"$][^"]*)"/gm,
      ),
    ]
      .filter(([, name]) => !isBuiltin(name) && !name.startsWith('cloudflare:'))
      .map(([, name]) => /^(?:@[^/]+\/)?[^/]+/.exec(name)[0]),
  );
  expect(imported).toEqual(expect.arrayContaining(['ts-morph', 'jose']));
  expect(
    [...new Set(imported)].filter((name) => name !== 'capsmith' && !(name in dependencies)),
  ).toEqual([]);
});
