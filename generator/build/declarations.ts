// A built app's types: its own, and the part of the runtime's that they name, so that they need no
// other package.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { type GeneratedFile, generatedFolder } from '../emit/file.js';
import { printService } from '../emit/service.js';
import type { AppModel, ProjectFile } from '../model/model.js';
import { toolkitPath } from '../toolkit.js';

const PUBLIC_MODULE = 'embed/public';
const RELATIVE_IMPORT = /(?:from |import\()['"](\.[^'"]+)\.js['"]/g;

function runtimeDeclarations(): ProjectFile[] {
  const modules = new Set([PUBLIC_MODULE]);
  const files: ProjectFile[] = [];
  for (const module of modules) {
    const text = readFileSync(toolkitPath(`dist/runtime/${module}.d.ts`), 'utf8');
    files.push({ path: `types/${module}.d.ts`, text });
    for (const [, path = ''] of text.matchAll(RELATIVE_IMPORT))
      modules.add(posix.join(posix.dirname(module), path));
  }
  return files;
}

export function declarationsOf(model: AppModel, generated: GeneratedFile[]): ProjectFile[] {
  const types = generated.find(({ path }) => path === `${generatedFolder(model.name)}/types.ts`);
  const runtime = `./types/${PUBLIC_MODULE}.js`;
  const service = [
    ...printService(model, { runtime, types: './types.mjs', isDeclared: true }),
    `export * from "${runtime}";`,
    'export type * from "./types.mjs";',
  ];
  return [
    { path: 'service.d.mts', text: `${service.join('\n')}\n` },
    { path: 'types.d.mts', text: types?.bytes.toString() ?? '' },
    ...runtimeDeclarations(),
  ];
}
