// `capsmith init`: a new app's manifest, from an OpenAPI document or from nothing.
import { existsSync, lstatSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { httpUrl } from '../../runtime/core/http-syntax.js';
import { readEnvironment } from '../../runtime/node/environment.js';
import { importApi } from '../import/import-api.js';
import { LOCK_FILE, printLock } from '../import/lock.js';
import { chooseOwnVariables } from '../load/shared-credentials.js';
import { listApps } from '../manifest/read.js';
import { copyDocument } from '../openapi/copy.js';
import type { ApiDocument } from '../openapi/document.js';
import { DocumentCredential } from '../openapi/document-credential.js';
import { readDocument } from '../openapi/read.js';
import { isUrl } from '../openapi/sources.js';
import { applyChanges } from '../output/apply.js';
import { portablePath } from '../paths.js';
import { ProblemsError, throwProblem } from '../problems.js';
import { checkSource, recordSource, type SourceKeys } from '../update/source.js';
import { type NewApp, printAppYaml, toApi } from './app-yaml.js';
import { printNextSteps } from './next-steps.js';
import { addScripts } from './package-scripts.js';
import { scaffoldFiles } from './scaffold.js';

export interface InitOptions {
  root: string;
  name: string;
  /** A path or an http(s) URL. */
  from?: string;
  fetchRefs?: boolean;
  baseUrl?: string;
  allowDestructive?: boolean;
}

const APP_NAME = /^[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*$/;

function checkOptions({ name, from, fetchRefs, baseUrl, allowDestructive }: InitOptions): void {
  if (!APP_NAME.test(name))
    throwProblem(
      `"${name}" cannot name an app. Use lower-case letters, digits and hyphens, with a letter first.`,
    );
  checkSource(from, fetchRefs);
  if (allowDestructive && !from)
    throwProblem('--allow-destructive approves the operations of a document, so it needs --from.');
  if (baseUrl === undefined) return;
  const url = isUrl(baseUrl) ? httpUrl(baseUrl) : undefined;
  if (!url || url.username || url.password || url.search)
    throwProblem(
      '--base-url must be an http or https address, such as https://api.example.com/v1. It is written to the manifest, so it cannot hold a login or a query: put the credential in TOKEN.',
    );
}

function refuseExisting(root: string, path: string): void {
  if (existsSync(join(root, path)))
    throwProblem(
      `${path} already exists, and init never overwrites. Choose another name for the app, or move that away.`,
    );
}

/** Whether a checkout of the project holds the file. */
function isInProject(root: string, file: string): boolean {
  const path = relative(root, file);
  return (
    !isAbsolute(path) && !path.split(sep).some((part) => part === '..' || part === 'node_modules')
  );
}

/** Reads the document where it is, if that is wholly in the project, or else a copy of it. */
async function placeDocument(
  { root, name, from = '', fetchRefs }: InitOptions,
  credential: DocumentCredential,
): Promise<{ document: ApiDocument; source?: SourceKeys }> {
  const location = isUrl(from) ? from : resolve(root, from);
  if (existsSync(location) && isInProject(root, realpathSync(location))) {
    const document = await readDocument(realpathSync(location), { root });
    if (document.files.every((file) => isInProject(root, file))) return { document };
  }
  const folder = `manifests/${name}/openapi`;
  refuseExisting(root, folder);
  const copy = await copyDocument(location, join(root, folder), { fetchRefs, credential });
  const source = recordSource({ root, app: name, key: 'main' }, from, fetchRefs);
  return { document: await readDocument(copy, { root }), source };
}

async function importDocument(options: InitOptions): Promise<NewApp['from']> {
  const { root, name, from = '', baseUrl } = options;
  const env = isUrl(from) ? await readEnvironment(root) : {};
  // Where the project has another app, TOKEN may be that one's, whatever --base-url says.
  const apiUrl = env.BASE_URL?.trim() || (listApps(root).length === 0 ? baseUrl : undefined);
  const credential = new DocumentCredential(from, env, apiUrl);
  const { document, source } = await placeDocument(options, credential);
  if (document.operations.length === 0)
    throw new ProblemsError([
      ...document.notes(),
      { message: 'The document has no operations under "paths", so there is nothing to import.' },
    ]);
  const entry = document.files[0] as string;
  const openapi = portablePath(join(root, 'manifests', name), entry);
  const imported = importApi({
    key: 'main',
    app: name,
    manifest: { openapi },
    document,
    source: portablePath(root, entry),
    suggest: true,
  });
  return { openapi, source, imported, auth: credential.suggestAuth(document) };
}

/** Writes the app's files and package.json together. Gives what to tell the user. */
function writeApp(root: string, app: NewApp): string[] {
  const folder = `manifests/${app.name}`;
  const files = app.from
    ? [{ path: `${folder}/${LOCK_FILE}`, text: printLock({ main: app.from.imported.lock() }) }]
    : scaffoldFiles(app.name);
  files.push({ path: `${folder}/app.yaml`, text: printAppYaml(app) });
  for (const { path } of files) refuseExisting(root, path);
  const changes = files.map(({ path, text }) => ({ path, wanted: text }));
  const written = [
    ...files.map(({ path }) => path),
    ...(app.from?.source ? [`${folder}/openapi`] : []),
  ];

  const file = join(root, 'package.json');
  const { text, remarks } = existsSync(file)
    ? addScripts(readFileSync(file, 'utf8'))
    : { remarks: [] };
  if (text) changes.push({ path: portablePath(root, realpathSync(file)), wanted: text });
  applyChanges(root, changes);
  return [...written.sort().map((path) => `Wrote ${path}`), ...remarks];
}

export async function initApp(options: InitOptions): Promise<void> {
  checkOptions(options);
  const { name, from, baseUrl, allowDestructive } = options;
  const root = realpathSync(options.root);
  refuseExisting(root, `manifests/${name}/app.yaml`);
  // Only a document's copy is written before all is known to be well. It goes in this new folder.
  const newFolder = ['manifests', `manifests/${name}`, `manifests/${name}/openapi`]
    .map((path) => join(root, path))
    .find((path) => !lstatSync(path, { throwIfNoEntry: false }));
  try {
    const app: NewApp = { name, baseUrl, allowDestructive };
    if (from) app.from = await importDocument({ ...options, root });
    app.own = await chooseOwnVariables(root, name, toApi(app));
    process.stdout.write(printNextSteps(app, writeApp(root, app)));
  } catch (error) {
    if (newFolder) rmSync(newFolder, { recursive: true, force: true });
    throw error;
  }
}
