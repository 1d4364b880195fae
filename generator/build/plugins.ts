// What esbuild is told about an app's modules.

import { isBuiltin } from 'node:module';
import { join, relative, resolve, sep } from 'node:path';
import type { Plugin } from 'esbuild';
import { type LoaderPrinter, printAppModule } from '../emit/app-module.js';
import type { AppModel } from '../model/model.js';
import { require } from '../toolkit.js';
import { isProjectFile, isToolkitFile } from './esbuild.js';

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
 * Takes the place of the generated app.ts, with loaders whose tools, commands and search entries are
 * already worked out. `imports` is what those loaders need.
 */
export async function builtAppModule(
  root: string,
  model: AppModel,
  imports: string,
  printLoader: LoaderPrinter,
): Promise<Plugin> {
  const { path: name, text } = await printAppModule(model, printLoader);
  const [file, contents] = [join(root, name), `${imports}\n${text}`];
  return {
    name: 'app',
    setup(build) {
      build.onLoad({ filter: /app\.ts$/ }, ({ path }) =>
        path === file ? { contents, loader: 'ts' } : undefined,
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
          isToolkitFile(importer) || /^\.\/(?:factories\/|interceptors\.js)/.test(path);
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
    build.onResolve({ filter: /^capsmith\// }, ({ path }) => ({ path: require.resolve(path) }));
  },
};

/**
 * Lets an import through one of the toolkit's index files bring only the module that it names. It is
 * only for a build in chunks, and so is not in package.json: in a bundle of one file, esbuild forgets
 * to initialise a module behind a dropped `export *` if lazy code imports that module too.
 */
export const pureIndexes: Plugin = {
  name: 'indexes',
  setup(build) {
    build.onResolve({ filter: /^capsmith\// }, ({ path }) => ({
      path: require.resolve(path),
      sideEffects: false,
    }));
    build.onResolve({ filter: /^\..*\/index\.js$/ }, ({ path, importer, resolveDir }) =>
      isToolkitFile(importer) ? { path: join(resolveDir, path), sideEffects: false } : undefined,
    );
  },
};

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
