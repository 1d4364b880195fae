// Published OpenAPI documents, which live beside the checkout in ../shared.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { importApi } from '../../../generator/import/import-api.js';
import { readDocument } from '../../../generator/openapi/read.js';
import { CAPSMITH, capsmith, ROOT, runNode, scratchProject } from '../../support/project.js';
import { findUntrueNames } from '../../support/true-names.js';
import { linkToolkit, typeErrors } from '../../support/typecheck.js';

const CORPUS = join(ROOT, '../shared/corpus');
const documents = existsSync(CORPUS)
  ? JSON.parse(readFileSync(join(CORPUS, 'index.json'), 'utf8'))
  : [];

describe.skipIf(documents.length === 0)('the corpus', () => {
  test.each(documents)('the names of $name are true', async ({ file }) => {
    const source = join(CORPUS, file);
    const document = await readDocument(source, { root: dirname(source) });
    const { capabilities } = importApi({ key: 'main', manifest: {}, document, source });
    expect(findUntrueNames(capabilities, document)).toEqual([]);
  });

  test('generates code that passes tsc --strict', async () => {
    const folder = scratchProject({ 'package.json': { type: 'module' } });
    linkToolkit(folder);
    for (const { name, file } of documents) {
      expect(
        await capsmith(folder, 'init', name, '--from', join(CORPUS, file), '--allow-destructive'),
        name,
      ).toMatchObject({ code: 0 });
    }
    expect(await capsmith(folder, 'generate')).toMatchObject({ code: 0 });
    expect(await typeErrors(folder)).toBe('');
  });

  test('builds servers whose tools reach the API', async () => {
    const { code, stdout, stderr } = await runNode([
      join(CORPUS, '../checks/corpus.mjs'),
      CAPSMITH,
      CORPUS,
    ]);
    expect(stdout + stderr).toContain(`${documents.length} of ${documents.length} documents whole`);
    expect(code).toBe(0);
  });
});
