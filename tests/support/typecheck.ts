// Compiles a scratch project as its user would.
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, runNode, writeFiles } from './project.js';

/** Makes `capsmith/runtime` resolve as it does once the toolkit is installed. */
export function linkToolkit(folder) {
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  if (!existsSync(join(folder, 'node_modules/capsmith')))
    symlinkSync(ROOT, join(folder, 'node_modules/capsmith'), 'junction');
}

/** Makes some of this repository's packages resolve in the project. */
export function linkPackages(folder, names) {
  for (const name of names)
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
}

/** Gives the errors of `tsc --strict`, or '' if there are none. */
export async function typeErrors(folder, include = ['generated', '*.ts'], options = {}) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    target: 'ES2022',
    module: 'NodeNext',
    types: [],
    skipDefaultLibCheck: true,
    ...options,
  };
  writeFiles(folder, { 'tsconfig.json': { compilerOptions, include } });
  const { code, stdout, stderr } = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], {
    cwd: folder,
  });
  return code === 0 ? '' : stdout + stderr || `tsc exited with ${code}`;
}
