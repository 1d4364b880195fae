// The lint rules that keep layers and domains apart, run by Biome itself on a scratch project with
// this project's configuration.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { ROOT, runNode, scratchProject } from './support/project.js';

const CASES = [
  ['domains/database/a.ts', '../scheduler/index.js', 'refused'],
  ['domains/scheduler/b.ts', '../database/table.js', 'refused'],
  ['domains/notes/c.ts', '../billing/deep/er.js', 'refused'],
  ['domains/notes/d.ts', '../../domains/billing/index.js', 'refused'],
  ['domains/notes/deep/e.ts', '../../billing/index.js', 'refused'],
  ['domains/notes/deep/er/f.ts', '../../../billing/index.js', 'refused'],
  ['domains/notes/g.ts', '../../generator/main.js', 'refused'],
  ['domains/h.ts', './database/table.js', 'refused'],
  ['runtime/i.ts', '../generator/problems.js', 'refused'],
  ['runtime/router/j.ts', '../../generator/model/model.js', 'refused'],
  ['runtime/core/r.ts', 'node:fs', 'refused'],
  ['runtime/core/router/s.ts', '../../client/client.js', 'refused'],
  ['runtime/client/t.ts', '../mcp/toolset.js', 'refused'],
  ['runtime/client/u.ts', 'node:stream/promises', 'refused'],
  ['runtime/core/v.ts', '../../plugins/withholding/index.js', 'refused'],
  ['runtime/node/va.ts', '../../plugins/sse/index.js', 'refused'],
  ['plugins/search/vb.ts', '../../runtime/http/server.js', 'refused'],
  ['plugins/search/vc.ts', '../../runtime/runtime.js', 'refused'],
  ['plugins/search/vd.ts', '../paging/walk.js', 'refused'],
  ['plugins/search/node/ve.ts', '../../paging/walk.js', 'refused'],
  ['plugins/search/vf.ts', 'node:fs', 'refused'],
  ['plugins/search/vg.ts', '../../generator/problems.js', 'refused'],
  ['plugins/search/vh.ts', '../../runtime/core/index.js', 'allowed'],
  ['plugins/search/vi.ts', '../paging/index.js', 'allowed'],
  ['plugins/search/node/vj.ts', 'node:fs', 'allowed'],
  ['runtime/http/w.ts', '../node/listener.js', 'refused'],
  ['generator/model/x.ts', '../import/lock.js', 'refused'],
  ['runtime/node/y.ts', 'node:fs', 'allowed'],
  ['runtime/http/z.ts', '../mcp/toolset.js', 'allowed'],
  ['domains/notes/k.ts', './deep/part.js', 'allowed'],
  ['domains/notes/l.ts', '../store.js', 'allowed'],
  ['domains/notes/m.ts', '../../generated/synapse/types.js', 'allowed'],
  ['domains/notes/n.ts', 'capsmith/runtime', 'allowed'],
  ['domains/notes/deep/o.ts', '../other/part.js', 'allowed'],
  ['domains/notes/deep/p.ts', '../../../generated/synapse/types.js', 'allowed'],
  ['generator/q.ts', '../runtime/names.js', 'allowed'],
];
const FORMS = {
  static: (source) => `import { thing } from '${source}';\nexport const used = thing;\n`,
  type: (source) => `export type { Thing } from '${source}';\n`,
  dynamic: (source) => `export const loaded = await import('${source}');\n`,
};
const fileOf = (path, form) => path.replace('.ts', `-${form}.ts`);

let lint = { code: 0, stdout: '' };
beforeAll(async () => {
  const files = CASES.flatMap(([path, source]) =>
    Object.entries(FORMS).map(([form, print]) => [fileOf(path, form), print(source)]),
  );
  const cwd = scratchProject({
    ...Object.fromEntries(files),
    'biome.json': readFileSync(join(ROOT, 'biome.json')),
  });
  const biome = join(ROOT, 'node_modules/@biomejs/biome/bin/biome');
  lint = await runNode(
    [biome, 'lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'],
    { cwd },
  );
});

test('a broken rule fails the lint', () => expect(lint.code).toBe(1));

test.each(CASES)('%s importing %s is %s', (path, _, verdict) => {
  const errors = lint.stdout
    .split('\n')
    .filter((line) => line.startsWith('::error') && line.includes('noRestrictedImports'));
  const refused = Object.keys(FORMS).filter((form) =>
    errors.some((line) => line.replaceAll('\\', '/').includes(fileOf(path, form))),
  );
  expect(refused).toEqual(verdict === 'refused' ? Object.keys(FORMS) : []);
});
