import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { filesOf, readPage } from '../support/manual.js';
import { CAPSMITH, capsmith, cleanEnv, scratchProject, writeFiles } from '../support/project.js';
import { commitAll, repositoryOf } from './repository.js';

const page = readPage('docs/generating.md');
const [[, workflow]] = filesOf(page);
const before = {
  'manifests/shop/order.yaml': `domain: order
capabilities:
  order.order.list:
    description: List orders.
    endpoint: GET /orders
    input:
      tenant: string
      limit: { type: integer, maximum: 500 }
    fixed: { tenant: north }
  order.order.delete:
    description: Delete an order.
    endpoint: DELETE /orders/{id}
`,
};
const after = {
  'manifests/shop/order.yaml': `domain: order
capabilities:
  order.order.list:
    description: List orders.
    endpoint: GET /orders
    input:
      tenant: string
      limit: { type: integer, maximum: 100 }
      status: string
  order.order.delete:
    description: Delete an order.
    endpoint: DELETE /orders/{id}
    approved: Support removes duplicates.
`,
};

function editedProject() {
  const root = repositoryOf({ 'manifests/shop/app.yaml': 'name: shop\nversion: 1.0.0', ...before });
  writeFiles(root, after);
  return root;
}

test('an edit gives the output on the page', async () => {
  const withoutHash = (text) => text.replace(/\([0-9a-f]{7}\)/, '');
  const { code, stdout } = await capsmith(editedProject(), 'diff');
  expect([code, withoutHash(stdout)]).toEqual([
    1,
    withoutHash(/\$ capsmith diff\n([^`]+)```/.exec(page)[1]),
  ]);
});

test("the CI recipe's steps fail on drift, and on a wider change until it is reviewed", () => {
  const cwd = editedProject();
  commitAll(cwd);
  const [drift, review] = parse(workflow).jobs.review.steps.filter(({ name }) => name);
  const GITHUB_STEP_SUMMARY = join(scratchProject(), 'summary.md');
  const run = (step, env) =>
    spawnSync('sh', ['-ec', step.run.replace('npx capsmith', '"$NODE" "$CAPSMITH"')], {
      cwd,
      encoding: 'utf8',
      env: cleanEnv({
        NODE: process.execPath,
        CAPSMITH,
        GITHUB_ACTIONS: 'true',
        GITHUB_STEP_SUMMARY,
        ...env,
      }),
    });

  expect(run(drift)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('::error file=generated/shop/'),
  });
  expect(run(review, { REVIEWED: 'false' }).status).toBe(1);
  expect(readFileSync(GITHUB_STEP_SUMMARY, 'utf8')).toContain(
    '- `shop` `order.order.delete`: It was hidden',
  );
  expect(run(review, { REVIEWED: 'true' }).status).toBe(0);
  writeFiles(cwd, { 'manifests/shop/app.yaml': 'name: shop' });
  expect(run(review, { REVIEWED: 'true' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('::error file=manifests/shop/app.yaml'),
  });
});
