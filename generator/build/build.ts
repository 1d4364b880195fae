// Writes build/APP/. Whatever else is there, such as node_modules, is left alone.

import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { leaseHolders } from '../../runtime/node/leases.js';
import { say } from '../commands/report.js';
import type { GeneratedFile } from '../emit/file.js';
import type { AppModel } from '../model/model.js';
import { applyChanges } from '../output/apply.js';
import { bundleApp } from './bundle.js';
import { printDeclarations } from './declarations.js';
import { packageFiles } from './package.js';

export async function buildApp(
  root: string,
  model: AppModel,
  generated: GeneratedFile[],
): Promise<string> {
  const folder = join(root, 'build', model.name);
  const [types, bundle] = await Promise.all([
    printDeclarations(model, generated),
    bundleApp(root, model, folder),
  ]);
  const files = [...bundle.files, ...types, ...packageFiles(model, bundle)];
  applyChanges(
    folder,
    files.map(({ path, text }) => ({ path, wanted: text })),
  );
  chmodSync(join(folder, 'main.mjs'), 0o755);
  const holders = leaseHolders(root, model.name);
  if (holders.length > 0) {
    say(
      `Process ${holders.join(', ')} still runs the earlier build, whose chunks are kept. Restart it to use this one.`,
    );
    return 'main.mjs';
  }
  // An earlier build's chunk may hold an operation that is now hidden.
  const current = new Set(files.map(({ path }) => path));
  const chunks = readdirSync(join(folder, 'chunks')).map((name) => ({ path: `chunks/${name}` }));
  applyChanges(
    folder,
    chunks.filter(({ path }) => /\.(?:[cm]js|json)$/.test(path) && !current.has(path)),
  );
  return 'main.mjs';
}
