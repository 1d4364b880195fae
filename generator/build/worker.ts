// `build --target worker`: the whole app as one module that needs only web-standard APIs.
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';
import type { Part } from '../emit/app-module.js';
import { generatedFolder } from '../emit/file.js';
import type { AppModel } from '../model/model.js';
import { applyChanges } from '../output/apply.js';
import { throwProblem } from '../problems.js';
import { ACTION_DOCUMENT, printActionDocument } from './action-document.js';
import { isToolkitFile, locateRuntime, quoteRuntime, runEsbuild } from './esbuild.js';
import { LICENCES_SUFFIX, printLicences } from './licences.js';
import { builtSources, toolkitRuntime } from './plugins.js';

const WORKER_FILE = 'worker.mjs';

const workerHost: Plugin = {
  name: 'worker',
  setup(build) {
    build.onResolve({ filter: /\/current-host\.js$/ }, ({ importer }) =>
      isToolkitFile(importer) ? { path: locateRuntime('worker/host') } : undefined,
    );
    // A plug-in keeps what needs Node in its node/ folder, and loads that only on use.
    build.onResolve({ filter: /\/node\// }, ({ importer, kind }) =>
      kind === 'dynamic-import' && isToolkitFile(importer)
        ? { path: locateRuntime('worker/needs-node') }
        : undefined,
    );
    build.onResolve({ filter: /^[^./]/ }, async ({ path, pluginData, ...from }) => {
      if (pluginData || !isBuiltin(path)) return undefined;
      // A package may map it to something else for browsers, or a project may install a stand-in.
      const { errors } = await build.resolve(path, { ...from, pluginData: true });
      const text = `A Worker has no "${path}". Do without it, or leave this domain out of the app.`;
      return errors.length > 0 ? { errors: [{ text }] } : undefined;
    });
  },
};

/** A client certificate needs sockets of the app's own. */
function refuseCertificates({ name, apis }: AppModel): void {
  for (const { credentials } of Object.values(apis))
    for (const [key, { type }] of Object.entries(credentials))
      if (type === 'certificate')
        throwProblem(
          `A Worker cannot send the client certificate "${key}" that manifests/${name}/app.yaml declares.`,
        );
}

/** A Worker has no files, so each part is a text that is parsed on first use. */
const inlinePart = async ({ load }: Part): Promise<string> =>
  `once(async () => JSON.parse(${JSON.stringify(JSON.stringify(await load()))}))`;

export async function buildWorker(root: string, model: AppModel): Promise<string> {
  refuseCertificates(model);
  const generated = `./${generatedFolder(model.name)}`;
  const worker = `import { createWorker } from ${quoteRuntime('worker/worker')};
    import { app } from "${generated}/app.js";
    export { createHandler, createService, createTools } from "${generated}/service.js";
    export { CapsmithError, dataOf, decimal, replaceData } from "capsmith/runtime";
    export default createWorker(app);`;
  const imports = 'import { once } from "capsmith/runtime";';
  const sources = { entries: { worker }, imports, printLoader: inlinePart };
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
    plugins: [
      await builtSources(root, { ...model, isWorker: true }, sources),
      toolkitRuntime,
      workerHost,
    ],
  });
  applyChanges(folder, [
    { path: WORKER_FILE, wanted: files[0]?.text },
    { path: ACTION_DOCUMENT, wanted: printActionDocument(model).text },
    { path: WORKER_FILE + LICENCES_SUFFIX, wanted: printLicences(inputs) },
  ]);
  return WORKER_FILE;
}
