// A built app's types: its own, and the part of the runtime's that they name, so that they need no
// other package.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { type GeneratedFile, generatedFolder } from '../emit/file.js';
import { printService, SERVICE_TYPES } from '../emit/service.js';
import { IMPORT_TYPES, importTypes, importValues } from '../emit/statements.js';
import type { AppModel, ProjectFile } from '../model/model.js';
import { toolkitPath } from '../toolkit.js';

export const TYPES_ENTRY = 'types/service.d.ts';
const PUBLIC_MODULE = 'embed/public';
const RELATIVE_IMPORT = /(?:from |import\()['"](\.[^'"]+)\.js['"]/g;

function copyRuntimeDeclarations(): ProjectFile[] {
  const modules = new Set([PUBLIC_MODULE]);
  const files: ProjectFile[] = [];
  for (const module of modules) {
    const text = readFileSync(toolkitPath(`dist/runtime/${module}.d.ts`), 'utf8');
    files.push({ path: `types/runtime/${module}.d.ts`, text });
    for (const [, path = ''] of text.matchAll(RELATIVE_IMPORT))
      modules.add(posix.join(posix.dirname(module), path));
  }
  return files;
}

export async function printDeclarations(
  model: AppModel,
  generated: GeneratedFile[],
): Promise<ProjectFile[]> {
  const types = generated.find(({ path }) => path === `${generatedFolder(model.name)}/types.ts`);
  const runtime = `./runtime/${PUBLIC_MODULE}.js`;
  const service = [
    importTypes(SERVICE_TYPES, runtime),
    importValues('ServiceClient', runtime),
    IMPORT_TYPES,
    await printService(model, true),
    `export * from "${runtime}";`,
    'export type * from "./types.js";',
  ];
  return [
    { path: 'service.d.mts', text: 'export * from "./types/service.js";\n' },
    // TypeScript lets any project import types that are marked as CommonJS, but not the reverse.
    { path: 'types/package.json', text: '{ "type": "commonjs" }\n' },
    { path: TYPES_ENTRY, text: `${service.join('\n')}\n` },
    { path: 'types/types.d.ts', text: types?.text ?? '' },
    ...copyRuntimeDeclarations(),
  ];
}
