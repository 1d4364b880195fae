// `capsmith serve`: the model goes straight to the runtime, and nothing is written.
import { resolve } from 'node:path';
import { printCount } from '../../runtime/core/text.js';
import { readEnvironment } from '../../runtime/node/environment.js';
import { serve } from '../../runtime/node/serve.js';
import { Runtime } from '../../runtime/runtime.js';
import { declareCatalog } from '../declare/catalog.js';
import { loadPlugins } from '../declare/plugins.js';
import { suggestFailure } from '../import/failure.js';
import { importApi } from '../import/import-api.js';
import { assembleApp } from '../load/assemble.js';
import { DocumentCredential } from '../openapi/document-credential.js';
import { readDocument } from '../openapi/read.js';
import { portablePath } from '../paths.js';
import { ProblemsError, throwProblem } from '../problems.js';
import { reportProblems, say } from './report.js';

interface ServeOptions {
  allowDestructive?: boolean;
  allow?: string[];
  policy?: string;
}

export async function serveCommand(
  root: string,
  source: string,
  { allowDestructive: approveAll = false, allow, policy }: ServeOptions,
): Promise<void> {
  const env = await readEnvironment();
  const credential = new DocumentCredential(source, env);
  const document = await readDocument(source, { root, credential });
  reportProblems('notice', document.notes({ located: false }));
  const api = {
    failure: suggestFailure(document),
    openapi: source,
    auth: credential.suggestAuth(document),
  };
  const imported = importApi({
    key: 'main',
    manifest: api,
    document,
    source,
    approveAll,
    suggest: true,
  });
  if (imported.problems.length > 0) throw new ProblemsError(imported.problems);
  if (imported.capabilities.length === 0)
    throwProblem('The document has no operations, so there is nothing to serve.');
  const model = assembleApp(
    { name: 'api', version: document.version, description: document.title, api },
    { main: imported },
  );
  if (allow || policy) {
    const { loadPolicy } = await import('../policy/load.js');
    const file = policy && portablePath(root, resolve(root, policy));
    model.policy = loadPolicy({ root, file, allow, model, items: imported.selectable() });
  }
  const hidden = imported.capabilities.filter(({ exposed }) => !exposed).length;
  if (hidden > 0)
    say(
      `Hiding ${printCount(hidden, 'destructive operation')}. Add --allow-destructive to expose them.`,
    );
  await serve(new Runtime({ ...declareCatalog(model), plugins: await loadPlugins(model) }, env));
}
