// A handler's request, whose path may come from a model, as an endpoint that cannot leave the base
// URL.

import type { Api, Body, Endpoint, Parameter } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import type { ApiRequest } from '../../core/handler.js';
import { listKeyNames } from '../credentials/credentials.js';
import { FORM_TYPE, isJsonType, readEssence } from '../media-type.js';
import { percentDecode } from './percent.js';
import { hasDotSegment } from './target.js';

/** CONNECT opens a tunnel, and TRACE echoes the credentials. */
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'QUERY'];
const MAX_DECODINGS = 3;

function refuse(why: string): never {
  throw new CapsmithError('invalid_arguments', `${why} Nothing was sent.`);
}

/**
 * Each proxy on the way may decode the path once more, so it must be harmless however often that
 * happens.
 */
export function findPathFault(path: string): string | undefined {
  if (/^(?:[a-z][a-z0-9+.-]*:[/\\]|\/\/)/i.test(path))
    return 'must be a path under the base URL, such as /users, with no scheme or host.';
  let decoded = path.split(/[?#]/, 1)[0] ?? '';
  for (let round = 0; round <= MAX_DECODINGS; round++) {
    if (/[\\\p{Cc}]/u.test(decoded)) return 'holds a backslash or a control character. Remove it.';
    if (hasDotSegment(decoded)) return 'holds a "." or ".." segment. Write the path in full.';
    const next = percentDecode(decoded);
    if (next === decoded) return undefined;
    decoded = next;
  }
  return `is percent-encoded more than ${MAX_DECODINGS} times over. Encode it once.`;
}

/**
 * Only a credential's placeholder is filled. Any other in the path is a slip, and the rest is text.
 */
function escapeBraces(path: string, api: Api): string {
  const placeholders = listKeyNames(api, 'path').map((name) => `{${name}}`);
  const unfilled = path
    .split(/[?#]/, 1)[0]
    ?.match(/\{[A-Za-z_]\w*\}/g)
    ?.find((text) => !placeholders.includes(text));
  if (unfilled)
    refuse(
      `path holds the placeholder ${unfilled}. Put its value there, or write a real brace as %7B.`,
    );
  return path.replace(/\{\w+\}|[{}]/g, (text) =>
    placeholders.includes(text) ? text : encodeURIComponent(text),
  );
}

const listDefined = (record: object): [string, unknown][] =>
  Object.entries(record).filter(([, value]) => value !== undefined);
const isContentType = (name: string): boolean => name.toLowerCase() === 'content-type';

function declareBody({ headers = {}, body, form }: ApiRequest): Body | undefined {
  if (body !== undefined && form !== undefined) refuse('Give body or form, and not both.');
  if (body === undefined && form === undefined) return undefined;
  const declared = Object.entries(headers).find(([name]) => isContentType(name))?.[1];
  if (declared && /[^\t -~]/.test(declared)) refuse('Content-Type is not a media type.');
  const contentType = declared || (form ? FORM_TYPE : 'application/json');
  const essence = readEssence(contentType);
  if (essence.startsWith('multipart/')) return { contentType, encoding: 'multipart' };
  if (form || essence === FORM_TYPE)
    return { contentType, encoding: 'form', multipartForFiles: true };
  return { contentType, encoding: isJsonType(contentType) ? 'json' : 'text' };
}

/** The values for the arguments of `declareEndpoint`. */
export function toArguments(request: ApiRequest): Record<string, unknown> {
  const { query = {}, headers = {}, body, form } = request;
  return {
    query: Object.keys(query).length > 0 ? query : undefined,
    body: form ? Object.fromEntries(listDefined(form)) : body,
    ...Object.fromEntries(listDefined(headers).map(([name, text]) => [`headers.${name}`, text])),
  };
}

export function declareEndpoint(request: ApiRequest, key: string, api: Api): Endpoint {
  const method = request.method.toUpperCase();
  if (!METHODS.includes(method)) refuse(`method must be one of ${METHODS.join(', ')}.`);
  const fault = findPathFault(request.path);
  if (fault) refuse(`path ${fault}`);
  const body = declareBody(request);
  const headers = Object.keys(request.headers ?? {})
    .filter((name) => !(body && isContentType(name)))
    .map((name): Parameter => ({ in: 'header', name, argument: `headers.${name}` }));
  return {
    api: key,
    method,
    path: escapeBraces(request.path, api),
    parameters: [
      { in: 'query', name: '', argument: 'query' },
      { in: 'body', name: '', argument: 'body' },
      ...headers,
    ],
    body,
  };
}
