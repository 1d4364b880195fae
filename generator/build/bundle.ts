// Bundles an app: two small entries, and chunks that load on first use.

import { storedText } from '../../runtime/node/stored.js';
import type { Part } from '../emit/app-module.js';
import { generatedFolder } from '../emit/file.js';
import { fingerprint } from '../fingerprint.js';
import type { AppModel, ProjectFile } from '../model/model.js';
import { quoteRuntime, runEsbuild } from './esbuild.js';
import { builtSources, oneCoreChunk, projectPackages, toolkitRuntime } from './plugins.js';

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

function printEntries(app: string): Record<string, string> {
  const generated = (name: string): string =>
    JSON.stringify(`./${generatedFolder(app)}/${name}.js`);
  return {
    [CLI]: `import { fileURLToPath } from 'node:url';
      import { main } from ${quoteRuntime('cli/main')};
      import { app } from ${generated('app')};
      export const start = (url) => main(app, fileURLToPath(url));`,
    service: `import { fileURLToPath } from 'node:url';
      import { findProject } from ${quoteRuntime('node/environment')};
      import { takeLease } from ${quoteRuntime('node/leases')};
      import * as generated from ${generated('service')};
      export * from ${quoteRuntime('embed/public')};
      export { Service } from ${generated('service')};
      const project = findProject(${JSON.stringify(app)}, fileURLToPath(import.meta.url));
      takeLease(project, ${JSON.stringify(app)});
      export const createService = (options) => generated.createService({ project, ...options });
      export const createHandler = (options) => generated.createHandler({ project, ...options });
      export const createTools = (options) => generated.createTools({ project, ...options });`,
  };
}

const printCoreImports = (app: string): string =>
  `import ${quoteRuntime('runtime')}; import ${quoteRuntime('node/environment')}; import "./${generatedFolder(app)}/app.js";`;

export async function bundleApp(root: string, model: AppModel, outdir: string): Promise<Bundle> {
  const app = model.name;
  const entries = printEntries(app);
  const data: ProjectFile[] = [];
  // JSON loads several times faster than a module does.
  const storePart = async ({ name, domain = 'app', load }: Part): Promise<string> => {
    const text = storedText(await load());
    // Named by its content, as chunks are, so a running server never mixes two builds.
    const file = `${name}-${domain}-${fingerprint(text)}.json`;
    data.push({ path: `chunks/${file}`, text });
    // Both entries import the app, so its code is in a chunk too.
    return `async (id) => readStored(new URL("./${file}", import.meta.url), id)`;
  };
  const imports = `import { readStored } from ${quoteRuntime('node/stored')};`;
  const external = new Map<string, string>();
  const { files, inputs } = await runEsbuild(root, outdir, {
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
      await builtSources(root, model, { entries, imports, printLoader: storePart }),
      oneCoreChunk(root, printCoreImports(app)),
      toolkitRuntime,
      projectPackages(root, external),
    ],
  });
  return { files: [{ path: 'main.mjs', text: MAIN }, ...files, ...data], external, inputs };
}
