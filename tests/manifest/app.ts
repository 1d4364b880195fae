// An app named shop, loaded from text.
import { loadApp } from '../../generator/load/load.js';
import { formatProblem, ProblemsError } from '../../generator/problems.js';
import { scratchProject } from '../support/project.js';

/**
 * `app` follows the name and version, so its first line is line 3. `shop` is the capabilities,
 * unindented, and starts at line 3 too.
 */
export function shopFiles({ app = '', shop = '', files = {} }) {
  return {
    'manifests/shop/app.yaml': `name: shop\nversion: 1.0.0\n${app}\n`,
    ...(shop && {
      'manifests/shop/shop.yaml': `domain: shop\ncapabilities:\n${shop.replace(/^/gm, '  ')}\n`,
    }),
    'domains/shop/index.ts': '',
    ...files,
  };
}

export const loadShop = (parts) => loadApp(scratchProject(shopFiles(parts)), 'shop');

export async function mistakesIn(parts) {
  try {
    await loadShop(parts);
    return [];
  } catch (error) {
    if (!(error instanceof ProblemsError)) throw error;
    return error.problems.map((problem) =>
      formatProblem(problem).replaceAll('manifests/shop/', ''),
    );
  }
}

export const documentOf = (paths, more = {}) => ({
  openapi: '3.1.0',
  info: { title: 'Sample', version: '1' },
  paths,
  ...more,
});
