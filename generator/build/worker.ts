// `build --target worker`: the whole app as one module that needs only web-standard APIs.
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';
import type { Part } from '../emit/app-module.js';
import { generatedFolder } from '../emit/file.js';
import type { AppModel } from '../model/model.js';
import { applyChanges } from '../output/apply.js';
import { ProblemsError } from '../problems.js';
import { toolkitPath } from '../toolkit.js';
import { ACTION_DOCUMENT, printActionDocument } from './action-document.js';
import { isToolkitFile, runEsbuild } from './esbuild.js';
import { LICENCES_SUFFIX, printLicences } from './licences.js';
import { builtSources, toolkitRuntime } from './plugins.js';

const WORKER_FILE = 'worker.mjs';
const runtimeFile = (name: string): string => toolkitPath(`dist/runtime/${name}.js`);

const workerHost: Plugin = {
  name: 'worker',
  setup(build) {
    build.onResolve({ filter: /\/current-host\.js$/ }, ({ importer }) =>
      isToolkitFile(importer) ? { path: runtimeFile('worker/host') } : undefined,
    );
    // A plug-in keeps what needs Node in its node/ folder, and loads that only on use.
    build.onResolve({ filter: /\/node\// }, ({ importer, kind }) =>
      kind === 'dynamic-import' && isToolkitFile(importer)
        ? { path: runtimeFile('worker/needs-node') }
        : undefined,
    );
    build.onResolve({ filter: /^[^./]/ }, async ({ path, pluginData, ...from }) => {
      if (pluginData || !isBuiltin(path)) return undefined;
      // A package may map it to something else for browsers, or a project may install a stand-in.
      const { importer, resolveDir, kind } = from;
      const { errors } = await build.resolve(path, {
        importer,
        resolveDir,
        kind,
        pluginData: true,
      });
      const text = `A Worker has no "${path}". Do without it, or leave this domain out of the app.`;
      return errors.length > 0 ? { errors: [{ text }] } : undefined;
    });
  },
};

/** What the manifest asks for that needs sockets of the app's own. */
function missingFeatures({ name, apis }: AppModel): string[] {
  return Object.values(apis).flatMap(({ credentials }) =>
    Object.entries(credentials)
      .filter(([, { type }]) => type === 'certificate')
      .map(
        ([key]) =>
          `A Worker cannot send the client certificate "${key}" that manifests/${name}/app.yaml declares.`,
      ),
  );
}

/** A Worker has no files, so each part is a text that is parsed on first use. */
const inlinePart = async ({ load }: Part): Promise<string> =>
  `once(async () => JSON.parse(${JSON.stringify(JSON.stringify(await load()))}))`;

export async function buildWorker(root: string, model: AppModel): Promise<string> {
  const missing = missingFeatures(model);
  if (missing.length > 0) throw new ProblemsError(missing.map((message) => ({ message })));
  const generated = `./${generatedFolder(model.name)}`;
  const worker = `import { createWorker } from ${JSON.stringify(runtimeFile('worker/worker'))};
    import { app } from "${generated}/app.js";
    export { createHandler, createService, createTools } from "${generated}/service.js";
    export { CapsmithError, dataOf, decimal, replaceData } from "capsmith/runtime";
    export default createWorker(app);`;
  const sources = await builtSources(
    root,
    { ...model, isWorker: true },
    {
      entries: { worker },
      imports: 'import { once } from "capsmith/runtime";',
      printLoader: inlinePart,
    },
  );
  const folder = join(root, 'build', model.name);
  const { files, inputs } = await runEsbuild(root, folder, {
    entryPoints: ['entry:worker'],
    outfile: join(folder, WORKER_FILE),
    platform: 'browser',
    conditions: ['workerd', 'worker'],
    external: ['cloudflare:workers'],
    target: 'es2023',
    // Hosts limit a Worker's size. Names stay, for the sake of stack traces.
    minify: true,
    keepNames: true,
    plugins: [sources, toolkitRuntime(), workerHost],
  });
  applyChanges(folder, [
    { path: WORKER_FILE, wanted: files[0]?.text },
    { path: ACTION_DOCUMENT, wanted: printActionDocument(model).text },
    { path: WORKER_FILE + LICENCES_SUFFIX, wanted: printLicences(inputs) },
  ]);
  return WORKER_FILE;
}
