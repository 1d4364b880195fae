// A handler's request, whose path may come from a model, as an endpoint that cannot leave the base
// URL.

import {
  FORM_TYPE,
  findPathFault,
  getApiClient,
  guardMethod,
  isJsonType,
  listKeyNames,
  REPLY_HEAD,
  readEssence,
} from '../../runtime/client/index.js';
import {
  type Api,
  type ApiRequest,
  type Body,
  CapsmithError,
  type Context,
  type Endpoint,
  getData,
  ON_ANSWERED,
  type Parameter,
  type RoutedCall,
} from '../../runtime/core/index.js';

/** CONNECT opens a tunnel, and TRACE echoes the credentials. */
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'QUERY'];

function refuse(why: string): never {
  throw new CapsmithError('invalid_arguments', `${why} Nothing was sent.`);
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
function toArguments(request: ApiRequest): Record<string, unknown> {
  const { query = {}, headers = {}, body, form } = request;
  return {
    query: Object.keys(query).length > 0 ? query : undefined,
    body: form ? Object.fromEntries(listDefined(form)) : body,
    ...Object.fromEntries(listDefined(headers).map(([name, text]) => [`headers.${name}`, text])),
  };
}

function declareEndpoint(request: ApiRequest, key: string, api: Api): Endpoint {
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

export async function sendRequest(
  context: Context,
  request: ApiRequest,
  handled: RoutedCall,
): Promise<unknown> {
  const { api: key = 'main', path } = request;
  const client = getApiClient(context);
  const endpoint = declareEndpoint(request, key, client.getApi(key));
  // What the handler's caller asked of the result, such as a stream, is not asked of this request.
  const { id, capability, caller, surface, parent, deadline, record, onRequest } = handled;
  const own = { id, capability, caller, surface, parent, deadline, record, onRequest };
  // A handler may make many requests, so none holds its memory until the call is answered.
  const releases: (() => void)[] = [];
  const call = ON_ANSWERED.with({ ...own, arguments: toArguments(request) }, (release) =>
    releases.push(release),
  );
  const query = /\?([^#]*)/.exec(path)?.[1];
  guardMethod({ in: 'querystring', name: '', value: query, source: 'path' }, capability);
  try {
    const result = await client.send(call, endpoint);
    const [head, data] = [REPLY_HEAD.get(result), getData(result)];
    return request.withHeaders ? { status: head?.status, headers: head?.headers(), data } : data;
  } finally {
    for (const release of releases) release();
  }
}
