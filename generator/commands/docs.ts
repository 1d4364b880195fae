// `capsmith docs`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { renderDocsPage } from '../emit/docs-page.js';
import { chooseApps, loadApps } from './apps.js';
import { say } from './report.js';

export async function docsCommand(
  root: string,
  name: string,
  out = `build/${name}/docs.html`,
): Promise<void> {
  for (const model of await loadApps(root, chooseApps(root, name))) {
    const file = resolve(root, out);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, await renderDocsPage(model));
    say(`Wrote ${out}`);
  }
}
