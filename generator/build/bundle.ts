// Bundles an app: two small entries, and chunks that load on first use.

import { type GeneratedFile, generatedFolder } from '../emit/file.js';
import type { AppModel, ProjectFile } from '../model/model.js';
import { toolkitPath } from '../toolkit.js';
import { runEsbuild } from './esbuild.js';
import {
  dataAsJson,
  oneCoreChunk,
  projectPackages,
  toolkitRuntime,
  virtualEntries,
} from './plugins.js';

export interface Bundle {
  /** Their paths are relative to the built app's folder. */
  files: ProjectFile[];
  /** The folder of each package that handlers import, by name. */
  external: Map<string, string>;
  /** The files that went in. */
  inputs: string[];
}

/** main.mjs starts this entry, which lies among the chunks. */
const CLI = 'chunks/cli';

/** Node 22 and later keep compiled code between runs, for the modules that load after this one. */
const MAIN = `#!/usr/bin/env node
process.getBuiltinModule("node:module").enableCompileCache?.();
const { start } = await import("./${CLI}.mjs");
start(import.meta.url);
`;

/** CommonJS dependencies call `require`, which an ES module lacks. */
const REQUIRE =
  'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);';

function entriesOf(app: string): Record<string, string> {
  const generated = (name: string): string =>
    JSON.stringify(`./${generatedFolder(app)}/${name}.js`);
  return {
    [CLI]: `import { fileURLToPath } from 'node:url';
      import { main } from ${JSON.stringify(toolkitPath('dist/runtime/cli/main.js'))};
      import { app } from ${generated('app')};
      export const start = (url) => main(app, fileURLToPath(url));`,
    service: `import { fileURLToPath } from 'node:url';
      import { projectOf } from ${JSON.stringify(toolkitPath('dist/runtime/node/environment.js'))};
      import { takeLease } from ${JSON.stringify(toolkitPath('dist/runtime/node/leases.js'))};
      import * as generated from ${generated('service')};
      export * from ${JSON.stringify(toolkitPath('dist/runtime/embed/public.js'))};
      export { Service } from ${generated('service')};
      const project = projectOf(${JSON.stringify(app)}, fileURLToPath(import.meta.url));
      takeLease(project, ${JSON.stringify(app)});
      export const createService = (options) => generated.createService({ project, ...options });
      export const createHandler = (options) => generated.createHandler({ project, ...options });
      export const createTools = (options) => generated.createTools({ project, ...options });`,
  };
}

function coreOf(app: string): string {
  const modules = [
    toolkitPath('dist/runtime/runtime.js'),
    toolkitPath('dist/runtime/node/environment.js'),
    `./${generatedFolder(app)}/app.js`,
  ];
  return modules.map((module) => `import ${JSON.stringify(module)};`).join('');
}

export async function bundleApp(
  root: string,
  model: AppModel,
  generated: GeneratedFile[],
  outdir: string,
): Promise<Bundle> {
  const app = model.name;
  const entries = entriesOf(app);
  const data: ProjectFile[] = [];
  const external = new Map<string, string>();
  const { chunks, inputs } = await runEsbuild(root, outdir, {
    entryPoints: Object.keys(entries).map((name) => ({ in: `entry:${name}`, out: name })),
    outdir,
    outExtension: { '.js': '.mjs' },
    chunkNames: 'chunks/[name]-[hash]',

    splitting: true,
    platform: 'node',

    target: 'node20.19',
    // Names stay, for the sake of stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    banner: { js: REQUIRE },

    plugins: [
      virtualEntries(root, entries),
      dataAsJson(root, model, generated, data),
      oneCoreChunk(root, coreOf(app)),
      toolkitRuntime,
      projectPackages(root, external),
    ],
  });
  return { files: [{ path: 'main.mjs', text: MAIN }, ...chunks, ...data], external, inputs };
}
