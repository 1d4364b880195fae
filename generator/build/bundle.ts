// Bundles an app: two small entries, and chunks that load on first use.
import { type BuildFailure, build, type Message } from 'esbuild';
import { type GeneratedFile, generatedFolder } from '../emit/file.js';
import type { ProjectFile } from '../model/model.js';
import { portablePath } from '../paths.js';
import { type Problem, ProblemsError } from '../problems.js';
import { toolkitPath } from '../toolkit.js';
import { dataAsJson, oneCoreChunk, projectPackages, virtualEntries } from './plugins.js';

export interface Bundle {
  /** Their paths are relative to the built app's folder. */
  files: ProjectFile[];
  /** The folder of each package that handlers import, by name. */
  external: Map<string, string>;
  /** The files that went in, relative to the project. */
  inputs: string[];
}

/** CommonJS dependencies call `require`, which an ES module lacks. */
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

/** esbuild labels a wrapped module with its path from the project, which would tell where this machine keeps the toolkit. */
const MODULE_LABEL = /(__(?:commonJS|esm)\(\{(?:async ?)?")[^"]*\/(node_modules\/)/g;

function entriesOf(app: string): Record<string, string> {
  const generated = (name: string): string =>
    JSON.stringify(`./${generatedFolder(app)}/${name}.js`);
  return {
    main: `#!/usr/bin/env node
      import { fileURLToPath } from 'node:url';
      import { main } from ${JSON.stringify(toolkitPath('dist/runtime/cli/main.js'))};
      import { app } from ${generated('app')};
      main(app, fileURLToPath(import.meta.url));`,
    service: `import { fileURLToPath } from 'node:url';
      import { projectOf } from ${JSON.stringify(toolkitPath('dist/runtime/node/environment.js'))};
      import { Service } from ${generated('service')};
      export { CapsmithError } from 'capsmith/runtime';
      export { Service };
      const project = projectOf(${JSON.stringify(app)}, fileURLToPath(import.meta.url));
      export const createService = (options) => new Service({ project, ...options });`,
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

function problemOf({ text, location }: Message): Problem {
  return {
    message: text,
    place: location
      ? { file: location.file, line: location.line, column: location.column + 1 }
      : undefined,
  };
}

export async function bundleApp(
  root: string,
  app: string,
  generated: GeneratedFile[],
  outdir: string,
): Promise<Bundle> {
  const entries = entriesOf(app);
  const data: ProjectFile[] = [];
  const external = new Map<string, string>();
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: Object.keys(entries).map((name) => ({ in: `entry:${name}`, out: name })),
    outdir,
    outExtension: { '.js': '.mjs' },
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    // Names stay, for the sake of stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    alias: { '@modelcontextprotocol/server/_shims': toolkitPath('dist/runtime/node/sdk-shims.js') },
    banner: { js: REQUIRE },
    write: false,
    metafile: true,
    logLevel: 'silent',
    plugins: [
      virtualEntries(root, entries),
      dataAsJson(root, app, generated, data),
      oneCoreChunk(root, coreOf(app)),
      projectPackages(root, external),
    ],
  }).catch((failure: BuildFailure) => {
    throw failure.errors ? new ProblemsError(failure.errors.map(problemOf)) : failure;
  });
  const files = outputFiles.map(({ path, text }) => ({
    path: portablePath(outdir, path),
    text: text.replace(MODULE_LABEL, '$1$2'),
  }));
  const inputs = Object.keys(metafile.inputs).filter((input) => !/^(?:entry|lazy):/.test(input));
  return { files: [...files, ...data], external, inputs };
}
