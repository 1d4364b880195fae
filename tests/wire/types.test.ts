import { expect, test } from 'vitest';
import { capsmith, scratchProject } from '../support/project.js';
import { linkToolkit, typeErrors } from '../support/typecheck.js';
import { bodyCases } from './body-cases.js';
import { schemaCases } from './schema-cases.js';

test("every case's body has types that pass tsc --strict, as a request and as a reply", async () => {
  const cases = [...schemaCases, ...bodyCases];
  const paths = Object.fromEntries(
    cases.map(({ id, spec }) => {
      const body = {
        $ref: `${id}.json#/paths/~1things/${Object.keys(spec.paths['/things'])[0]}/requestBody`,
      };
      return [`/${id}`, { post: { tags: ['case'], requestBody: body, responses: { 200: body } } }];
    }),
  );
  const folder = scratchProject({
    ...Object.fromEntries(cases.map(({ id, spec }) => [`${id}.json`, spec])),
    'api.json': { openapi: '3.1.0', paths },
    'package.json': { type: 'module' },
  });
  linkToolkit(folder);
  expect(
    await capsmith(folder, 'init', 'api', '--from', 'api.json', '--allow-destructive'),
  ).toMatchObject({ code: 0 });
  expect(await capsmith(folder, 'generate')).toMatchObject({ code: 0 });
  expect(await typeErrors(folder)).toBe('');
});
