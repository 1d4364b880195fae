// Ranking quality on published documents, which are kept beside the project and not in it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CAPSMITH, ROOT, runNode } from '../../support/project.js';

const SHARED = join(ROOT, '..', 'shared');
const corpus = existsSync(SHARED) ? (await import(join(SHARED, 'corpus/index.json'))).default : [];
const ours = corpus
  .map(({ name, file }) => [name, join('corpus', file), join(ROOT, `bench/search/${name}.json`)])
  .filter(([, , tasks]) => existsSync(tasks));
const published = [
  'RestBench',
  'search-tasks/spotify-openapi.json',
  join(SHARED, 'search-tasks/spotify-tasks.json'),
];

test.skipIf(!existsSync(SHARED)).each([published, ...ours])(
  'one search serves 70 in 100 tasks of %s',
  async (name, document, tasks) => {
    const { code, stdout, stderr } = await runNode([
      join(SHARED, 'checks/search.mjs'),
      CAPSMITH,
      join(SHARED, document),
      tasks,
      '70',
    ]);
    console.log(`${name}: ${stdout}`);
    expect(code, stdout + stderr).toBe(0);
  },
);
