// `capsmith init`: a new app's manifest, from an OpenAPI document or from nothing.
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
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
import { portablePath } from '../paths.js';
import { ProblemsError, throwProblem } from '../problems.js';
import { recordSource } from '../update/source.js';
import { type NewApp, printAppYaml, toApi } from './app-yaml.js';
import { NewFiles } from './new-files.js';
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

function optionFault({
  name,
  from,
  fetchRefs,
  baseUrl,
  allowDestructive,
}: InitOptions): string | undefined {
  if (!APP_NAME.test(name))
    return `"${name}" cannot name an app. Use lower-case letters, digits and hyphens, with a letter first.`;
  if (from === '') return '--from is empty. Give the path or URL of an OpenAPI document.';
  if (allowDestructive && !from)
    return '--allow-destructive approves the operations of a document, so it needs --from.';
  if (fetchRefs && !isUrl(from ?? ''))
    return '--fetch-refs fetches the files beside an address, so it needs --from with a URL.';
  if (baseUrl === undefined) return undefined;
  const url = isUrl(baseUrl) ? httpUrl(baseUrl) : undefined;
  if (!url)
    return '--base-url must be an http or https address, such as https://api.example.com/v1.';
  if (url.username || url.password || url.search)
    return '--base-url is written to the manifest, so it cannot hold a login or a query. Put the credential in TOKEN.';
  return undefined;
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
  root: string,
  folder: string,
  from: string,
  fetching: { fetchRefs?: boolean; credential: DocumentCredential },
  files: NewFiles,
): Promise<ApiDocument> {
  const source = isUrl(from) ? from : resolve(root, from);
  const real = existsSync(source) ? realpathSync(source) : undefined;
  if (real && isInProject(root, real)) {
    const document = await readDocument(real, { root });
    if (document.files.every((file) => isInProject(root, file))) return document;
  }
  const copy = await copyDocument(source, files.claim(`${folder}/openapi`), fetching);
  return readDocument(copy, { root });
}

async function importDocument(
  { root, name, from = '', fetchRefs, baseUrl }: InitOptions,
  files: NewFiles,
): Promise<NewApp['from']> {
  const env = isUrl(from) ? await readEnvironment(root) : {};
  // Where the project has another app, TOKEN may be that one's, whatever --base-url says.
  const apiUrl = env.BASE_URL?.trim() || (listApps(root).length === 0 ? baseUrl : undefined);
  const credential = new DocumentCredential(from, env, apiUrl);
  const folder = `manifests/${name}`;
  const document = await placeDocument(root, folder, from, { fetchRefs, credential }, files);
  if (document.operations.length === 0)
    throw new ProblemsError([
      ...document.notes(),
      { message: 'The document has no operations under "paths", so there is nothing to import.' },
    ]);
  const entry = document.files[0] as string;
  const openapi = portablePath(join(root, folder), entry);
  const imported = importApi({
    key: 'main',
    app: name,
    manifest: { openapi },
    document,
    source: portablePath(root, entry),
    suggest: true,
  });
  files.write(`${folder}/${LOCK_FILE}`, printLock({ main: imported.lock() }));
  const source = files.written.includes(`${folder}/openapi`)
    ? recordSource({ root, app: name, api: 'main' }, from, fetchRefs)
    : undefined;
  return { openapi, source, imported, auth: credential.suggestAuth(document) };
}

/** Gives what to tell the user. */
function updatePackage(root: string): string[] {
  const path = join(root, 'package.json');
  if (!existsSync(path)) return [];
  const change = addScripts(readFileSync(path, 'utf8'));
  if (!change)
    return ['package.json could not be read as a JSON object, so no scripts were added to it.'];
  const { text, added, kept } = change;
  if (added.length > 0) writeFileSync(path, text);
  return [
    ...(added.length > 0 ? [`Added to the scripts in package.json: ${added.join(', ')}.`] : []),
    ...kept.map((name) => `package.json has a "${name}" script of its own, which was kept.`),
  ];
}

export async function initApp(options: InitOptions): Promise<void> {
  const fault = optionFault(options);
  if (fault) throwProblem(fault);
  const { name, from, baseUrl, allowDestructive } = options;
  const root = realpathSync(options.root);
  const folder = `manifests/${name}`;
  const files = new NewFiles(root);
  try {
    files.refuseExisting(`${folder}/app.yaml`);
    const app: NewApp = { name, baseUrl, allowDestructive };
    if (from) app.from = await importDocument({ ...options, root }, files);
    else for (const { path, text } of scaffoldFiles(name)) files.write(path, text);
    app.own = await chooseOwnVariables(root, name, toApi(app));
    files.write(`${folder}/app.yaml`, printAppYaml(app));
    const changes = [
      ...files.written.toSorted().map((path) => `Wrote ${path}`),
      ...updatePackage(root),
    ];
    process.stdout.write(printNextSteps(app, changes));
  } catch (error) {
    files.undo();
    throw error;
  }
}
