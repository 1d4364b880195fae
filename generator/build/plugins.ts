// What esbuild is told about an app's modules.

import { isBuiltin } from 'node:module';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Plugin } from 'esbuild';
import { storedText } from '../../runtime/node/stored.js';
import { emitAppModule, importLoader } from '../emit/app-module.js';
import { type GeneratedFile, generatedFolder } from '../emit/file.js';
import { Code } from '../emit/literal.js';
import { fingerprint } from '../fingerprint.js';
import type { AppModel, ProjectFile } from '../model/model.js';
import { toolkitPath } from '../toolkit.js';

const PACKAGE_NAME = /^(?:@[^/]+\/)?[^/]+/;

/** Serves `entries`, which are source by name, as modules of the project's folder. */
export function virtualEntries(root: string, entries: Record<string, string>): Plugin {
  return {
    name: 'entries',
    setup(build) {
      build.onResolve({ filter: /^entry:/ }, ({ path }) => ({
        path: path.slice('entry:'.length),
        namespace: 'entry',
      }));
      build.onLoad({ filter: /./, namespace: 'entry' }, ({ path }) => ({
        contents: entries[path],
        resolveDir: root,
      }));
    },
  };
}

/**
 * Stores data modules as JSON files, which load several times faster than modules. Each is added to
 * `stored`.
 */
export function dataAsJson(
  root: string,
  model: AppModel,
  files: GeneratedFile[],
  stored: ProjectFile[],
): Plugin {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const { path: appModule, bytes: source } = emitAppModule(model, files, (module, name) => {
    const data = byPath.get(`${generatedFolder(model.name)}/${module}.ts`)?.data;
    if (!data) return importLoader(module, name);
    const text = storedText(data.value);
    // Named by its content, as chunks are, so a running server never mixes two builds.
    const file = `${module.replace('/', '-')}-${fingerprint(text)}.json`;
    stored.push({ path: `chunks/${file}`, text });
    // Both entries import the app, so its code is in a chunk too.
    return new Code(`async (id) => readStored(new URL("./${file}", import.meta.url), id)`);
  });
  const contents = `import { readStored } from ${JSON.stringify(toolkitPath('dist/runtime/node/stored.js'))};\n${source}`;
  return {
    name: 'data',
    setup(build) {
      build.onLoad({ filter: /app\.ts$/ }, ({ path }) =>
        path === join(root, appModule) ? { contents, loader: 'ts' } : undefined,
      );
    },
  };
}

/**
 * Keeps what every start loads in one chunk, since Node spends a millisecond on each file. esbuild
 * makes a chunk for each set of lazy modules that share code, so each lazy module is made to import
 * all of `core`, which is loaded before it in any case.
 */
export function oneCoreChunk(root: string, core: string): Plugin {
  return {
    name: 'core',
    setup(build) {
      build.onResolve({ filter: /^\./ }, ({ path, kind, importer, resolveDir }) => {
        const isOurs =
          importer.startsWith(toolkitPath('dist')) ||
          /^\.\/(?:factories\/|interceptors\.js)/.test(path);
        return kind === 'dynamic-import' && isOurs
          ? { path: relative(root, join(resolveDir, path)), namespace: 'lazy' }
          : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
        contents: `${core} export * from ${JSON.stringify(resolve(root, path))};`,
        resolveDir: root,
      }));
    },
  };
}

/** Bundles the runtime from the toolkit's own copy, which need not be installed in the project. */
export const toolkitRuntime: Plugin = {
  name: 'runtime',
  setup(build) {
    const path = toolkitPath('dist/runtime/index.js');
    build.onResolve({ filter: /^capsmith\/runtime$/ }, () => ({ path, sideEffects: false }));
    build.onResolve({ filter: /^capsmith\/plugins\// }, ({ path: name }) => ({
      path: toolkitPath(`dist/${name.slice('capsmith/'.length)}/index.js`),
    }));
  },
};

export const isProjectFile = (root: string, file: string): boolean =>
  isAbsolute(file) &&
  !file.startsWith(toolkitPath('dist') + sep) &&
  !relative(root, file).split(sep).includes('node_modules');

/**
 * Leaves out the packages that the project's code imports, since they may be native. They are added
 * to `external`, each with its folder.
 */
export function projectPackages(root: string, external: Map<string, string>): Plugin {
  return {
    name: 'packages',
    setup(build) {
      build.onResolve(
        { filter: /^[^./]/ },
        async ({ path, importer, resolveDir, kind, pluginData }) => {
          if (pluginData || isBuiltin(path) || !isProjectFile(root, importer)) return undefined;
          const resolved = await build.resolve(path, {
            importer,
            resolveDir,
            kind,
            pluginData: 'resolving',
          });
          const name = PACKAGE_NAME.exec(path)?.[0] ?? path;
          if (resolved.errors.length > 0)
            return { errors: [{ text: `"${path}" is not installed. Run "npm install ${name}".` }] };
          const folder = join(sep, 'node_modules', name, sep);
          const at = resolved.path.lastIndexOf(folder);
          // A path alias or a workspace's package is the project's own code.
          if (at === -1) return undefined;
          external.set(name, resolved.path.slice(0, at + folder.length));
          return { path, external: true };
        },
      );
    },
  };
}
