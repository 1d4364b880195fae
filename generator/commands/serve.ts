// `capsmith serve`: the model goes straight to the runtime, and nothing is written.
import { resolve } from 'node:path';
import type { AppDeclarations, Domain } from '../../runtime/core/app.js';
import { once } from '../../runtime/core/once.js';
import { printCount } from '../../runtime/core/text.js';
import { readEnvironment } from '../../runtime/node/environment.js';
import { serve } from '../../runtime/node/serve.js';
import { Runtime } from '../../runtime/runtime.js';
import { declareCatalog } from '../declare/catalog.js';
import { loadPlugins } from '../declare/plugins.js';
import { suggestFailure } from '../import/failure.js';
import { importApi } from '../import/import-api.js';
import { type ApiOutline, outlineApi } from '../import/outline.js';
import { assembleApp } from '../load/assemble.js';
import type { AppModel } from '../model/model.js';
import { DocumentCredential } from '../openapi/document-credential.js';
import { readDocument } from '../openapi/read.js';
import { portablePath } from '../paths.js';
import { throwProblem } from '../problems.js';
import { reportFailure, reportProblems, say } from './report.js';

interface ServeOptions {
  allowDestructive?: boolean;
  allow?: string[];
  policy?: string;
}

/** A client asks for the tool list at once, and for more only when its model has thought. */
const FINISH_AFTER_MS = 1000;

/** `early`, with each of its loaders replaced by that of `late()`. */
function deferLoaders<Part extends object>(early: Part, late: () => Part): Part {
  const entries = Object.entries(early).map(([key, value]) => {
    const load = (...given: unknown[]): unknown => Object(late())[key](...given);
    return [key, typeof value === 'function' ? load : value];
  });
  return Object.fromEntries(entries);
}

/**
 * The handshake, and the tool list in search mode, need only ids and flags. So the server starts on
 * those, and the schemas are read when something first needs them, or soon after. A fault in them
 * then ends it.
 */
function declareEarly(outline: AppModel, finishModel: () => AppModel): AppDeclarations {
  const finish = once(() => {
    try {
      process.off('exit', finish);
      return declareCatalog(finishModel());
    } catch (error) {
      reportFailure(error);
      process.exit(1);
    }
  });
  setTimeout(finish, FINISH_AFTER_MS).unref();
  process.on('exit', finish);
  const app = declareCatalog(outline);
  for (const [name, domain] of Object.entries(app.domains))
    app.domains[name] = deferLoaders(domain, () => finish().domains[name] as Domain);
  return deferLoaders(app, finish);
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
  const options = { key: 'main', manifest: api, document, source, approveAll, suggest: true };
  const outline = outlineApi(options);
  if (outline.capabilities.length === 0)
    throwProblem('The document has no operations, so there is nothing to serve.');
  const manifest = { name: 'api', version: document.version, description: document.title, api };
  const assemble = (main: ApiOutline): AppModel => assembleApp(manifest, { main });
  const finishModel = once(() => assemble(importApi(options, outline)));
  // A policy is checked against the arguments, and shapes the tool list.
  const model: AppModel =
    allow || policy ? finishModel() : { ...assemble(outline), isOutline: true };
  if (allow || policy) {
    const { loadPolicy } = await import('../policy/load.js');
    const file = policy && portablePath(root, resolve(root, policy));
    model.policy = loadPolicy({ root, file, allow, model, items: outline.selectable() });
  }
  const hidden = outline.capabilities.filter(({ exposed }) => !exposed).length;
  if (hidden > 0)
    say(
      `Hiding ${printCount(hidden, 'destructive operation')}. Add --allow-destructive to expose them.`,
    );
  const plugins = await loadPlugins(model);
  await serve(new Runtime({ ...declareEarly(model, finishModel), plugins }, env));
}
