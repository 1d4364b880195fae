// Fetches an API's document again, and works out which of the project's files it replaces.
import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Environment } from '../../runtime/core/call.js';
import type { ApiManifest } from '../manifest/format.js';
import { toVariablePrefix } from '../model/api.js';
import { type CopiedFile, filesOfDocument } from '../openapi/copy.js';
import { DocumentCredential } from '../openapi/document-credential.js';
import { readDocument } from '../openapi/read.js';
import { isUrl } from '../openapi/sources.js';
import type { Change } from '../output/changes.js';
import { isInside, portablePath } from '../paths.js';
import { ignoreProblems, ProblemsError, throwProblem } from '../problems.js';

/** One API of an app, which has a document. */
export interface DocumentedApi {
  root: string;
  app: string;
  key: string;
  /** The keys that lead to it in app.yaml. */
  path: string[];
  manifest: ApiManifest;
}

const resolvePath = ({ root, app }: DocumentedApi, written = ''): string =>
  resolve(root, 'manifests', app, written.replaceAll('\\', '/'));

function findSource(api: DocumentedApi, env: Environment): string {
  const { source = '', sourceVariable } = api.manifest;
  if (!sourceVariable) return isUrl(source) ? source : resolvePath(api, source);
  const address = env[sourceVariable]?.trim() ?? '';
  return isUrl(address)
    ? address
    : throwProblem(
        `Set ${sourceVariable} to the document's http or https address, or give --from.`,
      );
}

/** Each API has variables of its own, so that one's credential never answers another's server. */
function chooseCredential(
  { key, manifest }: DocumentedApi,
  source: string,
  env: Environment,
): DocumentCredential {
  const prefix = toVariablePrefix(key);
  const { baseUrlVariable = `${prefix}BASE_URL`, baseUrl } = manifest;
  // An app that reads its address from another variable leaves TOKEN to some other app.
  const ownsToken = baseUrlVariable === `${prefix}BASE_URL`;
  const apiUrl = ownsToken ? env[baseUrlVariable]?.trim() || baseUrl : undefined;
  return new DocumentCredential(source, env, apiUrl ?? '', prefix);
}

/** `from` stands in for the source that the manifest records. */
export async function fetchDocument(
  api: DocumentedApi,
  env: Environment,
  from?: string,
): Promise<CopiedFile[]> {
  const source = from ?? findSource(api, env);
  const { fetchRefs, sourceVariable } = api.manifest;
  const credential = chooseCredential(api, source, env);
  try {
    return await filesOfDocument(source, { fetchRefs, credential });
  } catch (error) {
    if (!(error instanceof ProblemsError && !from && sourceVariable && URL.canParse(source)))
      throw error;
    // Messages leave out an address's query, but its path may be the secret.
    const { origin, pathname } = new URL(source);
    return throwProblem(error.message.replaceAll(origin + pathname, sourceVariable));
  }
}

async function presentFiles(api: DocumentedApi): Promise<string[]> {
  const entry = resolvePath(api, api.manifest.openapi);
  const document = await readDocument(entry, { root: api.root }).catch(ignoreProblems);
  return document?.files ?? (existsSync(entry) ? [entry] : []);
}

/**
 * Puts the new files in the API's own folder, where the old ones that are no longer needed go.
 * One file beside the manifest is replaced where it is. Nothing outside the app's folder changes,
 * since other apps and tools may read it.
 */
export async function placeFiles(
  api: DocumentedApi,
  files: CopiedFile[],
): Promise<{ changes: Change[]; openapi: string }> {
  const { root, key } = api;
  const appFolder = resolvePath(api);
  const folder = join(appFolder, key === 'main' ? 'openapi' : `openapi-${key}`);
  const present = await presentFiles(api);
  const [only = ''] = present;
  const isOwn = (file: string): boolean =>
    isInside(file, appFolder) && isInside(realpathSync(file), appFolder);
  const staysPut = files.length === 1 && present.length === 1 && isOwn(only);
  const targets = staysPut ? [only] : files.map(({ path }) => join(folder, path));
  const [known, wanted] = [new Set(present), new Set(targets)];
  const taken = targets.find((file) => !known.has(file) && existsSync(file));
  if (taken)
    throwProblem(
      `${portablePath(root, taken)} is no part of the present document. Move it away first.`,
    );
  const stale = present.filter((file) => isInside(file, folder) && !wanted.has(file));
  // The stale files come after the last text, so nothing is wanted of them.
  const changes = [...targets, ...stale].map((file, index) => ({
    path: portablePath(root, file),
    wanted: files[index]?.text,
  }));
  return { changes, openapi: portablePath(appFolder, targets[0] as string) };
}
