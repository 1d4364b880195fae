// Where a document came from, as a manifest records it.
import { isAbsolute, resolve } from 'node:path';
import type { ApiManifest } from '../manifest/format.js';
import { isUrl } from '../openapi/sources.js';
import { portablePath } from '../paths.js';
import { throwProblem } from '../problems.js';

export type SourceKeys = Pick<ApiManifest, 'source' | 'sourceVariable' | 'fetchRefs'>;

/** Any other parameter may be a key or a signature, whatever it is called. */
const PLAIN_PARAMETER =
  /^(?:format|type|output|group|(?:api[-_]?)?version|v|ref|ref_type|branch|lang|language|locale|spec|raw|download|inline|pretty|resolved)$/i;
/** A long run of letters and digits, or a UUID. */
const RANDOM_TEXT = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16,}|[a-z]{32,}|[\da-f]{8}-[\da-f]{4}-/i;

/** Checks the options by which `init` and `update` are told of a document. */
export function checkSource(from?: string, fetchRefs?: boolean): void {
  if (from === '') throwProblem('--from is empty. Give the path or URL of an OpenAPI document.');
  if (from && isUrl(from) && !URL.canParse(from)) throwProblem('--from is not a valid URL.');
  if (fetchRefs && !isUrl(from ?? ''))
    throwProblem(
      '--fetch-refs fetches the files beside an address, so it needs --from with a URL.',
    );
}

function mayHoldSecret({ username, password, pathname, searchParams }: URL): boolean {
  return (
    Boolean(username || password) ||
    RANDOM_TEXT.test(pathname) ||
    [...searchParams].some(
      ([name, value]) => !PLAIN_PARAMETER.test(name) || RANDOM_TEXT.test(value),
    )
  );
}

/**
 * `from` is what the user typed in `root`. An address that may hold a secret is left to a variable.
 */
export function recordSource(
  { root, app, key }: { root: string; app: string; key: string },
  from: string,
  fetchRefs = false,
): SourceKeys {
  if (!isUrl(from)) {
    const folder = resolve(root, 'manifests', app);
    return { source: isAbsolute(from) ? from : portablePath(folder, resolve(root, from)) };
  }
  const refs = fetchRefs ? { fetchRefs } : {};
  const url = new URL(from);
  url.hash = '';
  if (!mayHoldSecret(url)) return { source: url.href, ...refs };
  const name = [app, ...(key === 'main' ? [] : [key]), 'document_url'].join('_');
  return { sourceVariable: name.replaceAll('-', '_').toUpperCase(), ...refs };
}
