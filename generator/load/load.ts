// From an app's folder to its model, with every mistake on the way found in one run.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { distinctBy } from '../../runtime/core/collections.js';
import type { Api } from '../../runtime/core/declarations.js';
import { reachableDefinitions } from '../../runtime/core/schema/walk.js';
import { type ImportedApi, importApi } from '../import/import-api.js';
import { LOCK_FILE, type Lock, lockedIds, parseLock, printLock } from '../import/lock.js';
import {
  type ApiManifest,
  type AppManifest,
  type Locate,
  type Located,
  listApis,
  locateApi,
  type Report,
  reportTo,
} from '../manifest/format.js';
import {
  findPolicyFile,
  listDomainFiles,
  type Manifests,
  readAppManifest,
  readDomainManifest,
  readText,
} from '../manifest/read.js';
import { checkApiSecrets, checkSecrets } from '../manifest/secrets.js';
import { declareApi, toVariablePrefix } from '../model/api.js';
import type { AppModel } from '../model/model.js';
import { checkRules } from '../model/rules.js';
import type { Selectable } from '../model/selector.js';
import type { ApiDocument } from '../openapi/document.js';
import { readDocument } from '../openapi/read.js';
import { portablePath } from '../paths.js';
import { loadPolicy } from '../policy/load.js';
import { formatProblem, type Place, type Problem, ProblemsError } from '../problems.js';
import { assembleApp } from './assemble.js';
import { checkAuth, checkCredentialReach } from './credential-check.js';
import { checkCollisions, checkDomainFiles, checkWrittenIds } from './id-check.js';
import { declareWritten, toSelectable } from './written.js';

export interface LoadOptions {
  /** Lets a watcher keep documents between runs. */
  readDocument?: typeof readDocument;
}

function comparePlaces({ place: one }: Problem, { place: other }: Problem): number {
  if (!one || !other) return Number(Boolean(one)) - Number(Boolean(other));
  const byFile = Number(one.file > other.file) - Number(one.file < other.file);
  return byFile || one.line - other.line || one.column - other.column;
}

/** Reads the files of one app, and gathers their mistakes. */
class AppReader {
  readonly problems: Problem[] = [];
  readonly documents = new Map<string, ApiDocument>();
  readonly apis = new Map<string, Api>();
  /** In the project. */
  readonly folder: string;
  readonly #root: string;
  readonly #name: string;
  readonly #readDocument: typeof readDocument;

  constructor(root: string, name: string, options?: LoadOptions) {
    this.folder = `manifests/${name}`;
    this.#root = root;
    this.#name = name;
    this.#readDocument = options?.readDocument ?? readDocument;
  }

  /** Gives nothing for a step that finds mistakes, so that the other steps still run. */
  async attempt<T>(step: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof ProblemsError)) throw error;
      this.problems.push(...error.problems);
      return undefined;
    }
  }

  createError(): ProblemsError {
    return new ProblemsError(distinctBy(this.problems, formatProblem).sort(comparePlaces));
  }

  /** The absolute path of a file that the manifest names. A missing one is reported. */
  findFile(written: string, place: Place): string {
    // Backslashes are read as slashes, so that a manifest means the same on every system.
    const file = resolve(this.#root, this.folder, written.replaceAll('\\', '/'));
    const message = /^https?:/i.test(written)
      ? 'Generating never uses the network. Save a copy in the project, and give its path.'
      : `There is no file "${written}". Give its path relative to ${this.folder}.`;
    if (!existsSync(file)) this.problems.push({ place, message, missingFile: file });
    return file;
  }

  /** Reads app.yaml and the documents that it names. */
  async readApp(): Promise<Located<AppManifest> | undefined> {
    const app = await this.attempt(() => readAppManifest(this.#root, this.#name, this.problems));
    if (!app) return undefined;
    for (const { key, api } of listApis(app.manifest)) {
      const locate = locateApi(app, key);
      const document = await this.attempt(() => this.#readOpenApi(key, api, locate));
      if (document) this.documents.set(key, document);
      this.apis.set(key, declareApi(key, api, document));
      const report = reportTo(this.problems, locate);
      if (document || !api.openapi) checkAuth(key, api, document, report);
      checkApiSecrets(api, report);
      await checkCharset(api, report);
    }
    return app;
  }

  async readDomains(documentFiles: string[]): Promise<Manifests['domains']> {
    const reads = listDomainFiles(this.#root, this.#name)
      .filter((file) => !documentFiles.includes(resolve(this.#root, file)))
      .map((file) => this.attempt(() => readDomainManifest(this.#root, file, this.problems)));
    return (await Promise.all(reads)).filter((domain) => domain !== undefined);
  }

  importDocuments({ app, domains }: Manifests, lock: Lock): Record<string, ImportedApi> {
    const imported: Record<string, ImportedApi> = {};
    const ids = domains.flatMap(({ manifest }) => Object.keys(manifest.capabilities ?? {}));
    for (const { key, api } of listApis(app.manifest)) {
      const document = this.documents.get(key);
      if (!document) continue;
      const part = importApi({
        key,
        app: app.manifest.name,
        manifest: api,
        locate: locateApi(app, key),
        document,
        source: portablePath(this.#root, document.files[0] as string),
        lock: Object.hasOwn(lock, key) ? lock[key] : undefined,
        takenIds: [...ids, ...lockedIds(lock, key)],
      });
      imported[key] = part;
      // An API that is gone keeps its entries, so that its names stay retired.
      lock[key] = part.lock();
      ids.push(...part.capabilities.map(({ id }) => id));
      this.problems.push(...part.problems);
    }
    return imported;
  }

  #readOpenApi(key: string, api: ApiManifest, locate: Locate): Promise<ApiDocument> | undefined {
    if (!api.openapi) return undefined;
    const entry = this.findFile(api.openapi, locate('openapi'));
    const overlays = (api.overlays ?? []).map((written, index) =>
      this.findFile(written, locate('overlays', index)),
    );
    if (![entry, ...overlays].every((file) => existsSync(file))) return undefined;
    return this.#readDocument(entry, {
      root: this.#root,
      overlays,
      serverVariables: api.serverVariables,
      // Two dashes, since a document's own names may hold dots and underscores.
      definitionPrefix: key === 'main' ? '' : `${key}--`,
      variablePrefix: toVariablePrefix(key),
    });
  }
}

async function checkCharset({ charset }: ApiManifest, report: Report): Promise<void> {
  if (typeof charset !== 'string' || /^utf-?8$/i.test(charset)) return;
  const { findEncoder } = await import('../../plugins/charsets/encoders.js');
  const message = `Requests cannot be written in ${JSON.stringify(charset)}. Use a name such as UTF-8, ISO-8859-1, windows-1252 or Shift_JIS.`;
  if (!findEncoder(charset)) report(['charset'], message);
}

/** The main document's schemas and the shared ones have one namespace. */
function checkSchemaNames({ app, domains }: Manifests, main?: ImportedApi): Problem[] {
  const shared = [app, ...domains].flatMap(({ manifest, locate }) =>
    Object.keys(manifest.schemas ?? {}).map((name) => ({ name, locate })),
  );
  if (!main || shared.length === 0) return [];
  const signatures = main.capabilities.map(({ signature }) => signature);
  const { inputDefinitions, outputDefinitions } = main.document;
  const inputs = signatures.map(({ input }) => input);
  const outputs = signatures.map(({ output = {} }) => output);
  const used = {
    ...reachableDefinitions(inputs, inputDefinitions),
    ...reachableDefinitions(outputs, outputDefinitions),
  };
  return shared
    .filter(({ name }) => Object.hasOwn(used, name))
    .map(({ name, locate }) => ({
      place: locate('schemas', name),
      message: `The OpenAPI document also has a schema "${name}". Rename this one.`,
    }));
}

/** An app's APIs alone, which is quick. Gives nothing for an app that cannot be read. */
export async function loadApis(
  root: string,
  name: string,
  options?: LoadOptions,
): Promise<AppModel['apis'] | undefined> {
  const reader = new AppReader(root, name, options);
  const app = await reader.readApp();
  return app && Object.fromEntries(reader.apis);
}

/** Throws a ProblemsError with all of the app's mistakes, in the order of their places. */
export async function loadApp(
  root: string,
  name: string,
  options?: LoadOptions,
): Promise<AppModel> {
  const reader = new AppReader(root, name, options);
  const { problems, documents } = reader;
  const app = await reader.readApp();
  const documentFiles = [...documents.values()].flatMap(({ files }) => files);
  const domains = await reader.readDomains(documentFiles);
  if (!app) throw reader.createError();

  const { manifest, locate } = app;
  const manifests = { app, domains };
  const lockFile = `${reader.folder}/${LOCK_FILE}`;
  const hasLock = existsSync(join(root, lockFile));
  const lock = hasLock
    ? await reader.attempt(() => parseLock(readText(root, lockFile), lockFile))
    : {};
  const imported = lock ? reader.importDocuments(manifests, lock) : {};
  const written = declareWritten(manifests, reader.apis, problems);
  const model = assembleApp(manifest, imported, written);
  const imports = Object.values(imported);
  const listSelectable = (key: string): Selectable[] => [
    ...(imported[key]?.selectable() ?? []),
    ...written.capabilities
      .filter(({ http }) => (http?.api ?? 'main') === key)
      .map(({ id, http }) => toSelectable(id, http)),
  ];
  // A document that could not be read has been reported.
  for (const { key, api } of listApis(manifest))
    if (api.rules && (!api.openapi || imported[key]))
      problems.push(...checkRules(api.rules, listSelectable(key), locateApi(app, key)));
  checkSecrets(manifest.gate ?? {}, reportTo(problems, locate), ['gate']);
  const actions = [...(manifest.actions ?? []), ...imports.flatMap((each) => each.actions)];
  problems.push(
    ...checkDomainFiles(root, domains),
    ...checkSchemaNames(manifests, imported.main),
    ...checkWrittenIds(written.capabilities, actions),
    ...checkCollisions([...imports, written].flatMap(({ capabilities }) => capabilities)),
    ...checkCredentialReach(model, app),
  );
  const interceptors =
    manifest.interceptors &&
    portablePath(root, reader.findFile(manifest.interceptors, locate('interceptors')));
  const policyFile = findPolicyFile(root, name, problems);
  const keys = [...new Set(['main', ...Object.keys(model.apis)])];
  // A policy's mistakes would mostly follow from those of the manifests.
  if (policyFile && problems.length === 0)
    model.policy = await reader.attempt(() =>
      loadPolicy({ root, file: policyFile, model, items: keys.flatMap(listSelectable) }),
    );
  if (problems.length > 0) throw reader.createError();

  const projectFiles = [app, ...domains].map(({ file }) => file);
  if (hasLock) projectFiles.push(lockFile);
  if (policyFile) projectFiles.push(policyFile);
  return {
    ...model,
    interceptors,
    locks:
      lock && (hasLock || imports.length > 0) ? [{ path: lockFile, text: printLock(lock) }] : [],
    inputFiles: [...projectFiles.map((file) => resolve(root, file)), ...documentFiles],
  };
}
