// What makes a bundle an npm package: its package.json, its service's types, and the licences of what it holds.
import { readFileSync } from 'node:fs';
import { type GeneratedFile, generatedFolder } from '../emit/file.js';
import { printService } from '../emit/service.js';
import { RUNTIME } from '../emit/statements.js';
import type { AppModel, ProjectFile } from '../model/model.js';
import { toolkitPath } from '../toolkit.js';
import type { Bundle } from './bundle.js';
import { LICENCES_FILE, packagesAmong, printLicences, readPackage } from './licences.js';

function manifestOf({ name, version, description }: AppModel, { external }: Bundle): ProjectFile {
  const dependencies = [...external.keys()]
    .sort()
    .map((dependency) => [dependency, `^${readPackage(external.get(dependency) ?? '').version}`]);
  const manifest = {
    name,
    version,
    description,
    type: 'module',
    bin: { [name]: 'main.mjs' },
    exports: { '.': { types: './service.d.mts', default: './service.mjs' } },
    // A .env kept beside the app must never be published.
    files: ['*.mjs', '*.d.mts', 'chunks', LICENCES_FILE],
    engines: { node: '>=20.19' },
    dependencies: Object.fromEntries(dependencies),
  };
  return { path: 'package.json', text: `${JSON.stringify(manifest, null, 2)}\n` };
}

function declarationsOf(model: AppModel, generated: GeneratedFile[]): ProjectFile[] {
  const types =
    generated.find(({ path }) => path === `${generatedFolder(model.name)}/types.ts`)?.text ?? '';
  const service = [
    'import { type CallOptions, ServiceClient, type ServiceOptions } from "./runtime.mjs";',
    'import type * as types from "./types.mjs";',
    'export { type Bytes, type CallOptions, CapsmithError, type ServiceOptions } from "./runtime.mjs";',
    'export type * from "./types.mjs";',
    ...printService(model, true),
  ];
  return [
    { path: 'service.d.mts', text: `${service.join('\n')}\n` },
    { path: 'types.d.mts', text: types.replace(`from "${RUNTIME}";\n`, 'from "./runtime.mjs";\n') },
    { path: 'runtime.d.mts', text: readFileSync(toolkitPath('templates/runtime.d.mts'), 'utf8') },
  ];
}

export function packageFiles(
  root: string,
  model: AppModel,
  generated: GeneratedFile[],
  bundle: Bundle,
): ProjectFile[] {
  const licences = printLicences([toolkitPath('.'), ...packagesAmong(root, bundle.inputs)]);
  return [
    manifestOf(model, bundle),
    ...declarationsOf(model, generated),
    { path: LICENCES_FILE, text: licences },
  ];
}
