// What esbuild is told about an app's modules.
import { isBuiltin } from 'node:module';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Plugin } from 'esbuild';
import { type LoaderPrinter, printAppModule } from '../emit/app-module.js';
import type { AppModel } from '../model/model.js';
import { require } from '../toolkit.js';
import { isToolkitFile } from './esbuild.js';

const PACKAGE_NAME = /^(?:@[^/]+\/)?[^/]+/;

const isProjectFile = (root: string, file: string): boolean =>
  isAbsolute(file) &&
  !isToolkitFile(file) &&
  !relative(root, file).split(sep).includes('node_modules');

/** What a target adds to the generated code. */
interface Sources {
  /** The source of each entry point, by the name that follows `entry:`. */
  entries: Record<string, string>;
  printLoader: LoaderPrinter;
  /** What the loaders need. */
  imports: string;
}

/**
 * Serves the entries as modules of the project's folder. In place of the generated app.ts, it gives
 * one whose tools, commands and search entries are already worked out.
 */
export async function builtSources(
  root: string,
  model: AppModel,
  { entries, printLoader, imports }: Sources,
): Promise<Plugin> {
  const app = await printAppModule(model, printLoader);
  return {
    name: 'sources',
    setup(build) {
      build.onResolve({ filter: /^entry:/ }, ({ path }) => ({
        path: path.slice('entry:'.length),
        namespace: 'entry',
      }));
      build.onLoad({ filter: /./, namespace: 'entry' }, ({ path }) => ({
        contents: entries[path],
        resolveDir: root,
      }));
      build.onLoad({ filter: /app\.ts$/ }, ({ path }) =>
        path === join(root, app.path)
          ? { contents: `${imports}\n${app.text}`, loader: 'ts' }
          : undefined,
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
 * Leaves out the packages that the project's code imports, since they may be native. They are added
 * to `external`, each with its folder.
 */
export function projectPackages(root: string, external: Map<string, string>): Plugin {
  return {
    name: 'packages',
    setup(build) {
      build.onResolve({ filter: /^[^./]/ }, async ({ path, pluginData, ...from }) => {
        if (pluginData || isBuiltin(path) || !isProjectFile(root, from.importer)) return undefined;
        const resolved = await build.resolve(path, { ...from, pluginData: true });
        const name = PACKAGE_NAME.exec(path)?.[0] ?? path;
        if (resolved.errors.length > 0)
          return { errors: [{ text: `"${path}" is not installed. Run "npm install ${name}".` }] };
        const folder = join(sep, 'node_modules', name, sep);
        const at = resolved.path.lastIndexOf(folder);
        // A path alias or a workspace's package is the project's own code.
        if (at === -1) return undefined;
        external.set(name, resolved.path.slice(0, at + folder.length));
        return { path, external: true };
      });
    },
  };
}
