// From an app's folder to its model, with every mistake on the way found in one run.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { distinctBy } from '../../runtime/core/collections.js';
import { reachableDefinitions } from '../../runtime/core/schema/walk.js';
import { type ImportedApi, importApi } from '../import/import-api.js';
import { LOCK_FILE, type Lock, lockedIds, parseLock, printLock } from '../import/lock.js';
import {
  type ApiManifest,
  type AppManifest,
  type Locate,
  type Located,
  listApis,
  within,
} from '../manifest/format.js';
import {
  findPolicyFile,
  listDomainFiles,
  type Manifests,
  readAppManifest,
  readDomainManifest,
  readText,
} from '../manifest/read.js';
import { findSecretsInApi, findSecretsInGate } from '../manifest/secrets.js';
import { declareApi, toVariablePrefix } from '../model/api.js';
import type { AppModel, CapabilityModel } from '../model/model.js';
import { checkRules } from '../model/rules.js';
import type { ApiDocument } from '../openapi/document.js';
import { readDocument } from '../openapi/read.js';
import { portablePath } from '../paths.js';
import { loadPolicy } from '../policy/load.js';
import { formatProblem, type Problem, ProblemsError } from '../problems.js';
import { assembleApp } from './assemble.js';
import { checkCharset } from './charset-check.js';
import { checkAuth, checkCredentialReach } from './credential-check.js';
import { checkCollisions, checkDomainFiles, checkWrittenIds } from './id-check.js';
import { declareWritten, toSelectable } from './written.js';

export interface LoadOptions {
  /** Lets a watcher keep documents between runs. */
  readDocument?: typeof readDocument;
}

/** One app being loaded. */
interface Loading {
  root: string;
  /** The app's folder in the project. */
  folder: string;
  problems: Problem[];
}

/** Gives nothing for a step that finds mistakes, so that the other steps still run. */
async function attempt<T>(
  { problems }: Loading,
  step: () => T | Promise<T>,
): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof ProblemsError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

function failure(problems: Problem[]): ProblemsError {
  const distinct = distinctBy(problems, formatProblem);
  const order = ({ place }: Problem): string =>
    place
      ? [place.file, ...[place.line, place.column].map((n) => `${n}`.padStart(9))].join('\0')
      : '';
  return new ProblemsError(
    distinct.sort(
      (one, other) => Number(order(one) > order(other)) - Number(order(one) < order(other)),
    ),
  );
}

/** Backslashes are read as slashes, so that a manifest means the same on every system. */
const pathIn = ({ root, folder }: Loading, written: string): string =>
  resolve(root, folder, written.replaceAll('\\', '/'));

async function loadOpenApi(
  loading: Loading,
  key: string,
  api: ApiManifest,
  locate: Locate,
  read: typeof readDocument,
): Promise<ApiDocument> {
  const { openapi = '', overlays = [], serverVariables } = api;
  const named = [
    { written: openapi, at: ['openapi'] },
    ...overlays.map((written, index) => ({ written, at: ['overlays', index] })),
  ];
  const missing = named.filter(({ written }) => !existsSync(pathIn(loading, written)));
  const adviceFor = (written: string): string =>
    /^https?:/i.test(written)
      ? 'Generating never uses the network. Save a copy in the project, and give its path.'
      : `There is no file "${written}". Give its path relative to ${loading.folder}.`;
  if (missing.length > 0)
    throw new ProblemsError(
      missing.map(({ written, at }) => ({
        place: locate(...at),
        message: adviceFor(written),
        missingFile: pathIn(loading, written),
      })),
    );
  return read(pathIn(loading, openapi), {
    root: loading.root,
    overlays: overlays.map((written) => pathIn(loading, written)),
    serverVariables,
    // Two dashes, since a document's own names may hold dots and underscores.
    definitionPrefix: key === 'main' ? '' : `${key}--`,
    variablePrefix: toVariablePrefix(key),
  });
}

async function readDocuments(
  loading: Loading,
  app: Located<AppManifest>,
  read: typeof readDocument,
): Promise<Map<string, ApiDocument>> {
  const documents = new Map<string, ApiDocument>();
  for (const { key, api, path } of listApis(app.manifest)) {
    const locate = within(app.locate, ...path);
    const document = api.openapi
      ? await attempt(loading, () => loadOpenApi(loading, key, api, locate, read))
      : undefined;
    if (document) documents.set(key, document);
    if (document || !api.openapi) loading.problems.push(...checkAuth(key, api, locate, document));
    loading.problems.push(...findSecretsInApi(api, locate), ...(await checkCharset(api, locate)));
  }
  return documents;
}

async function readDomains(
  loading: Loading,
  name: string,
  documentFiles: string[],
): Promise<Manifests['domains']> {
  const { root, problems } = loading;
  const files = listDomainFiles(root, name).filter(
    (file) => !documentFiles.includes(resolve(root, file)),
  );
  const domains = await Promise.all(
    files.map((file) => attempt(loading, () => readDomainManifest(root, file, problems))),
  );
  return domains.filter((domain) => domain !== undefined);
}

function importDocuments(
  loading: Loading,
  { app, domains }: Manifests,
  documents: Map<string, ApiDocument>,
  lock: Lock,
): Record<string, ImportedApi> {
  const imported: Record<string, ImportedApi> = {};
  const ids = domains.flatMap(({ manifest }) => Object.keys(manifest.capabilities ?? {}));
  for (const { key, api, path } of listApis(app.manifest)) {
    const document = documents.get(key);
    if (!document) continue;
    const source = portablePath(loading.root, pathIn(loading, api.openapi ?? ''));
    const own = Object.hasOwn(lock, key) ? lock[key] : undefined;
    const takenIds = [...ids, ...lockedIds(lock, key)];
    const part = importApi({
      key,
      app: app.manifest.name,
      manifest: api,
      locate: within(app.locate, ...path),
      document,
      source,
      lock: own,
      takenIds,
    });
    imported[key] = part;
    // An API that is gone keeps its entries, so that its names stay retired.
    lock[key] = part.lock();
    ids.push(...part.capabilities.map(({ id }) => id));
    loading.problems.push(...part.problems);
  }
  return imported;
}

/** The main document's schemas and the shared ones have one namespace. */
function checkSchemaNames({ app, domains }: Manifests, main?: ImportedApi): Problem[] {
  const shared = [app, ...domains].flatMap(({ manifest, locate }) =>
    Object.keys(manifest.schemas ?? {}).map((name) => ({ name, locate })),
  );
  if (!main || shared.length === 0) return [];
  const signatures = main.capabilities.map(({ signature }) => signature);
  const used = {
    ...reachableDefinitions(
      signatures.map(({ input }) => input),
      main.document.inputDefinitions,
    ),
    ...reachableDefinitions(
      signatures.map(({ output = {} }) => output),
      main.document.outputDefinitions,
    ),
  };
  return shared
    .filter(({ name }) => Object.hasOwn(used, name))
    .map(({ name, locate }) => ({
      place: locate('schemas', name),
      message: `The OpenAPI document also has a schema "${name}". Rename this one.`,
    }));
}

function checkAllRules(
  { manifest, locate }: Located<AppManifest>,
  imported: Record<string, ImportedApi>,
  written: CapabilityModel[],
): Problem[] {
  return listApis(manifest).flatMap(({ key, api, path }) => {
    // A document that could not be read has been reported.
    if (!api.rules || (api.openapi && !imported[key])) return [];
    const own = written.filter(({ http }) => (http?.api ?? 'main') === key);
    const items = own.map(({ id, http }) => toSelectable(id, http));
    return checkRules(
      api.rules,
      [...(imported[key]?.selectable() ?? []), ...items],
      within(locate, ...path),
    );
  });
}

/** An app's APIs alone, which is quick. Gives nothing for an app that cannot be read. */
export async function loadApis(
  root: string,
  name: string,
  options: LoadOptions = {},
): Promise<AppModel['apis'] | undefined> {
  const loading: Loading = { root, folder: `manifests/${name}`, problems: [] };
  const app = await attempt(loading, () => readAppManifest(root, name, loading.problems));
  if (!app) return undefined;
  const documents = await readDocuments(loading, app, options.readDocument ?? readDocument);
  return Object.fromEntries(
    listApis(app.manifest).map(({ key, api }) => [key, declareApi(key, api, documents.get(key))]),
  );
}

function findInterceptorsFile(
  loading: Loading,
  { manifest, locate }: Located<AppManifest>,
): string | undefined {
  if (!manifest.interceptors) return undefined;
  const file = pathIn(loading, manifest.interceptors);
  const message = `There is no file "${manifest.interceptors}". Give its path relative to ${loading.folder}.`;
  if (!existsSync(file))
    loading.problems.push({ place: locate('interceptors'), message, missingFile: file });
  return portablePath(loading.root, file);
}

/** Throws a ProblemsError with all of the app's mistakes, in the order of their places. */
export async function loadApp(
  root: string,
  name: string,
  options: LoadOptions = {},
): Promise<AppModel> {
  const loading: Loading = { root, folder: `manifests/${name}`, problems: [] };
  const { problems } = loading;
  const app = await attempt(loading, () => readAppManifest(root, name, problems));
  const documents = app
    ? await readDocuments(loading, app, options.readDocument ?? readDocument)
    : new Map<string, ApiDocument>();
  const documentFiles = [...documents.values()].flatMap(({ files }) => files);
  const domains = await readDomains(loading, name, documentFiles);
  if (!app) throw failure(problems);

  const manifests = { app, domains };
  const lockFile = `${loading.folder}/${LOCK_FILE}`;
  const hasLock = existsSync(join(root, lockFile));
  const lock = hasLock
    ? await attempt(loading, () => parseLock(readText(root, lockFile), lockFile))
    : {};
  const imported = lock ? importDocuments(loading, manifests, documents, lock) : {};
  const written = declareWritten(manifests, documents, problems);
  const model = assembleApp(app.manifest, imported, written);
  const imports = Object.values(imported);
  problems.push(
    ...findSecretsInGate(app.manifest, app.locate),
    ...checkAllRules(app, imported, written.capabilities),
    ...checkDomainFiles(root, domains),
    ...checkSchemaNames(manifests, imported.main),
    ...checkWrittenIds(written.capabilities, [
      ...(app.manifest.actions ?? []),
      ...imports.flatMap(({ actions }) => actions),
    ]),
    ...checkCollisions([
      ...imports.flatMap(({ capabilities }) => capabilities),
      ...written.capabilities,
    ]),
    ...checkCredentialReach(model, app),
  );
  const interceptors = findInterceptorsFile(loading, app);
  const policyFile = findPolicyFile(root, name, problems);
  if (problems.length > 0) throw failure(problems);
  const items = [
    ...imports.flatMap(({ selectable }) => selectable()),
    ...written.capabilities.map(({ id, http }) => toSelectable(id, http)),
  ];
  const policy = policyFile
    ? await attempt(loading, () => loadPolicy({ root, file: policyFile, model, items }))
    : undefined;
  if (problems.length > 0) throw failure(problems);

  const projectFiles = [
    app.file,
    ...domains.map(({ file }) => file),
    ...(hasLock ? [lockFile] : []),
    ...(policyFile ? [policyFile] : []),
  ];
  return {
    ...model,
    interceptors,
    policy,
    locks:
      lock && (hasLock || imports.length > 0) ? [{ path: lockFile, text: printLock(lock) }] : [],
    inputFiles: [...projectFiles.map((file) => resolve(root, file)), ...documentFiles],
  };
}
