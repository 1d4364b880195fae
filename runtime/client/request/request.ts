// Puts a request together from its plan and a call's values.

import type { RoutedCall } from '../../core/call.js';
import type { HeaderMap, WireRequest } from '../../core/connections.js';
import type { Endpoint } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { httpUrl } from '../../core/http-syntax.js';
import { parseJson, stringifyJson } from '../../core/json.js';
import { jsonResult, type Result } from '../../core/result.js';
import { MASK } from '../../core/secrets/secrets.js';
import { DEFAULT_ACCEPT } from '../media-type.js';
import { LINKED_URL, REQUEST_HEADERS } from '../state.js';
import { getUrl } from '../transport/reply.js';
import { type Content, encodeBody, finishContent } from './body.js';
import type { Field } from './field.js';
import { addHeaders, setHeader } from './headers.js';
import { guardMethod } from './method-override.js';
import { percentEncode } from './percent.js';
import type { Plan } from './plan.js';
import { joinItems } from './styles.js';
import { buildQuery, fillPair, fillPath } from './target.js';

type Url = Pick<URL, 'origin' | 'pathname' | 'search'>;

export function createRequest(
  method: string,
  { origin, pathname, search }: Url,
  accept = DEFAULT_ACCEPT,
  content?: Content,
): WireRequest {
  const headers: HeaderMap = new Map();
  headers.set('accept', ['Accept', accept]);
  headers.set('accept-encoding', ['Accept-Encoding', 'gzip, deflate, br']);
  headers.set('user-agent', ['User-Agent', 'capsmith']);
  const { contentType, body, shownBody } = (content && finishContent(content)) ?? {};
  if (contentType) setHeader(headers, 'Content-Type', contentType);
  return { method, origin, target: pathname + search, headers, body, shownBody };
}

export function readArguments(
  { parameters }: Endpoint,
  { arguments: given, capability }: RoutedCall,
): Field[] {
  const fields: Field[] = [];
  for (const parameter of parameters) {
    const { argument, itemDelimiters } = parameter;
    if (argument === undefined || !Object.hasOwn(given, argument) || given[argument] === undefined)
      continue;
    const value = itemDelimiters ? joinItems(given[argument], itemDelimiters) : given[argument];
    const field = { value, source: argument, mustArrive: capability.mutates, ...parameter };
    guardMethod(field, capability);
    fields.push(field);
  }
  return fields;
}

const isInAddress = (field: Field): boolean => /^(?:path|query)/.test(field.in);
const joinQuery = (pairs: string[]): string => (pairs.length > 0 ? `?${pairs.join('&')}` : '');

/** A link stands for the arguments in the path and query. The pinned values are ours to set again. */
function followLink(
  link: string,
  base: string,
  { address, transcoder }: Plan,
  fields: Field[],
): Url {
  const url = httpUrl(link, base);
  if (url?.origin !== address.origin) {
    const where = url
      ? `is on ${url.origin}, not on ${address.origin}`
      : 'is not an http or https address';
    throw new CapsmithError(
      'api_error',
      `The link to the next page ${where}, so it was not followed and the list is not whole.`,
    );
  }
  const given = url.search.slice(1).split('&');
  const pinned = fields.filter((field) => field.pinned);
  // The API wrote its own pairs in its charset.
  const pairs = buildQuery(given, pinned, []).map((pair) =>
    given.includes(pair) ? pair : (transcoder?.encodeAddress(pair, []) ?? pair),
  );
  return { origin: url.origin, pathname: url.pathname, search: joinQuery(pairs) };
}

/** Pinned fields must come first, so that they fill a placeholder and no argument can clash unseen. */
export function buildRequest(plan: Plan, fields: Field[], call?: RoutedCall): WireRequest {
  const { endpoint, address, template, transcoder } = plan;
  const encode = (text: string): string =>
    transcoder?.encodeAddress(text, fields.filter(isInAddress)) ?? text;
  const pathname = address.basePath + encode(fillPath(template, fields)) || '/';
  const spelled = template.pairs.map((pieces) => fillPair(pieces, fields));
  const search = encode(joinQuery(buildQuery(spelled, fields, plan.queryKeys)));
  const link = call && LINKED_URL.get(call);
  const url = link
    ? followLink(link, address.origin + pathname + search, plan, fields)
    : { origin: address.origin, pathname, search };
  // A search by POST that links to another path has kept its query there, for a GET to read.
  const isPlainGet = endpoint.method === 'POST' && url.pathname !== pathname;

  const inBody = fields.filter((field) => field.in === 'body');
  const written = isPlainGet ? undefined : encodeBody(inBody, endpoint.body);
  const content = written && (transcoder?.encodeContent(written, inBody) ?? written);
  const method = isPlainGet ? 'GET' : endpoint.method;
  const request = createRequest(method, url, endpoint.accept, content);
  const { headers } = request;
  for (const header of Object.entries((call && REQUEST_HEADERS.get(call)) ?? {}))
    setHeader(headers, ...header);
  addHeaders(headers, fields);
  // No other Content-Type knows the boundary.
  if (content?.contentType.startsWith('multipart/'))
    setHeader(headers, 'Content-Type', content.contentType);
  return request;
}

/** What a dry run answers, for a request that was built with masks for secrets. */
export function showRequest(request: WireRequest): Result {
  const { method, shownBody: body } = request;
  const headers = Object.fromEntries(
    [...request.headers].map(([name, [, value]]) => [name, value]),
  );
  const text = stringifyJson({ method, url: getUrl(request), headers, body });
  return jsonResult(parseJson(text.replaceAll(percentEncode(MASK), MASK)));
}
