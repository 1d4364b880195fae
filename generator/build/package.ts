// What makes a bundle an npm package: its package.json, its service's types, and the licences of
// what it holds.
import type { AppModel, ProjectFile } from '../model/model.js';
import { ACTION_DOCUMENT, printActionDocument } from './action-document.js';
import type { Bundle } from './bundle.js';
import { TYPES_ENTRY } from './declarations.js';
import { LICENCES_FILE, printLicences, readPackage } from './licences.js';

export function packageFiles(model: AppModel, { external, inputs }: Bundle): ProjectFile[] {
  const { name, version, description } = model;
  const dependencies = [...external.keys()]
    .sort()
    .map((dependency) => [dependency, `^${readPackage(external.get(dependency) ?? '').version}`]);
  const manifest = {
    name,
    version,
    description,
    type: 'module',
    bin: { [name]: 'main.mjs' },
    // These two are for projects whose resolver does not read `exports`.
    main: './service.mjs',
    types: `./${TYPES_ENTRY}`,
    exports: { '.': { types: `./${TYPES_ENTRY}`, default: './service.mjs' } },
    // A .env kept beside the app must never be published.
    files: [
      'main.mjs',
      'service.mjs',
      'service.d.mts',
      'types',
      'chunks',
      ACTION_DOCUMENT,
      LICENCES_FILE,
    ],
    engines: { node: '>=20.19' },
    dependencies: Object.fromEntries(dependencies),
  };
  return [
    { path: 'package.json', text: `${JSON.stringify(manifest, null, 2)}\n` },
    printActionDocument(model),
    { path: LICENCES_FILE, text: printLicences(inputs) },
  ];
}
