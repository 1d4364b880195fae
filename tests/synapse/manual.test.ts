// Runs the examples of docs/synapse.md, and extends the app as docs/handlers.md says.
import { appendFileSync, cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf, readPage } from '../support/manual.js';
import { buildApp, ROOT, runNode, scratchProject, writeFiles } from '../support/project.js';
import { cli, newStore, openSynapse } from './synapse.js';

/** The words after `synapse`, as a shell would split them. */
const wordsOf = (line) =>
  [...line.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word).slice(1);

test("Synapse's commands and filters work as written", async () => {
  const page = readPage('docs/synapse.md');
  const { env, rows } = openSynapse();
  const lines = blocksOf(page, 'sh').flatMap((block) => block.trim().split('\n'));
  for (const line of lines) await cli(env, ...wordsOf(line));
  const filters = [...page.matchAll(/^\| `(\{.*\})` \|/gm)].map(([, text]) => JSON.parse(text));
  const matches = await Promise.all(
    filters.map(async (where) => (await rows('tasks', { where })).length),
  );
  expect(matches).toEqual([1, 0, 1, 1, 1, 1]);
});

test('a domain and a capability are added to Synapse', async () => {
  const manifest = `# manifests/synapse/report.yaml
domain: report
description: Figures about the database.
capabilities:
  report.table.get:
    description: Say in one sentence how many rows a table has.
    handler: true
    positional: [tableName]
    input:
      tableName: { type: string, required: true }
    output: { type: object, required: [text], properties: { text: { type: string } } }
`;
  const entry = `  report.share.get:
    description: Give a part as a percentage of a whole.
    handler: true
    input:
      part: { type: number, required: true }
      whole: { type: number, exclusiveMinimum: 0, default: 100 }
    output: { type: object, required: [percent], properties: { percent: { type: number } } }
`;
  const code = `// domains/report/index.ts
import type { DomainFactory } from 'capsmith/runtime';
import type { ReportHandlers } from '../../generated/synapse/handlers.js';

const createReportDomain: DomainFactory<ReportHandlers> = (domain) => ({
  handlers: {
    reportTableGet: async ({ tableName }, { caller }) => {
      const { total } = await domain.call('database.row.count', { tableName }, caller);
      return { text: \`\${tableName} has \${total} rows.\` };
    },
  },
});

export default createReportDomain;
`;
  const method = `    reportShareGet: ({ part, whole }) => ({ percent: (100 * part) / whole }),
`;
  const sessions = [
    `$ synapse database table create tasks --columns '[]'
$ synapse report table get tasks
{"text":"tasks has 0 rows."}
`,
    `$ synapse report share get --part 1 --whole 8
{"percent":12.5}
`,
  ];
  const pathOf = (block) => /^\S+ (\S+)/.exec(block)[1];
  const project = scratchProject({
    [pathOf(manifest)]: manifest,
    [pathOf(code)]: code,
    'package.json': { type: 'module' },
    'tsconfig.json': {
      extends: join(ROOT, 'tsconfig.json'),
      compilerOptions: { incremental: false, tsBuildInfoFile: null },
      include: [pathOf(code)],
    },
  });
  for (const path of [
    'manifests/synapse',
    'domains/database',
    'domains/scheduler',
    'domains/store.ts',
  ]) {
    cpSync(join(ROOT, path), join(project, path), { recursive: true });
  }
  symlinkSync(join(ROOT, 'node_modules'), join(project, 'node_modules'), 'junction');
  const env = newStore();
  const replay = async (session) => {
    const built = await buildApp(project, 'synapse');
    for (const step of session.split(/^\$ /m).slice(1)) {
      const [line, shown] = step.split('\n');
      const { code: status, stdout, stderr } = await runNode([built, ...wordsOf(line)], { env });
      expect(status, stderr).toBe(0);
      if (shown) expect(JSON.parse(stdout)).toEqual(JSON.parse(shown));
    }
  };

  await replay(sessions[0]);
  appendFileSync(join(project, pathOf(manifest)), entry);
  writeFiles(project, {
    [pathOf(code)]: code.replace('  handlers: {\n', (opening) => opening + method),
  });
  await replay(sessions[1]);
  expect(
    await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd: project }),
  ).toMatchObject({ code: 0, stdout: '' });
});
