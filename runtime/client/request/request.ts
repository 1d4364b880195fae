// Puts a request together from an endpoint's plan and a call's values.
import type { RoutedCall } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import { httpUrl } from '../../core/http-syntax.js';
import { parseJson, stringifyJson } from '../../core/json.js';
import { StateKey } from '../../core/keys.js';
import type { Result } from '../../core/result.js';
import { MASK } from '../../core/secrets/secrets.js';
import { REQUEST_HEADERS } from '../state.js';
import { type Outgoing, urlOf } from '../transport/exchange.js';
import { type Content, encodeBody } from './body.js';
import { assertFits, chooseCharset, recode } from './charset.js';
import type { Field } from './field.js';
import { addHeaders, type HeaderMap, setHeader } from './headers.js';
import type { Plan } from './plan.js';
import { guardMethod, guardPath } from './restricted.js';
import { joinItems, percentEncode } from './styles.js';
import { buildQuery, buildTarget } from './target.js';

/** On a call: an address that a reply named, such as the next page's, to ask in place of its own. */
export const LINKED_URL = new StateKey<string>('linked URL');

const ENCODED_MASK = percentEncode(MASK);

function defaultHeaders(accept: string, content?: Content): HeaderMap {
  const headers: HeaderMap = new Map();
  headers.set('accept', ['Accept', accept]);
  headers.set('accept-encoding', ['Accept-Encoding', 'gzip, deflate, br']);
  headers.set('user-agent', ['User-Agent', 'capsmith']);
  if (content) headers.set('content-type', ['Content-Type', content.contentType]);
  return headers;
}

export function plainRequest(
  method: string,
  url: URL,
  accept: string,
  content?: Content,
): Outgoing {
  return {
    method,
    origin: url.origin,
    target: url.pathname + url.search,
    headers: defaultHeaders(accept, content),
    content,
  };
}

function argumentFields({ endpoint }: Plan, { arguments: given, capability }: RoutedCall): Field[] {
  const fields: Field[] = [];
  for (const parameter of endpoint.parameters) {
    const { argument, itemDelimiters } = parameter;
    if (argument === undefined || !Object.hasOwn(given, argument)) continue;
    const value = given[argument];
    if (value === undefined) continue;
    fields.push({
      in: parameter.in,
      name: parameter.name,
      style: parameter.style,
      explode: parameter.explode,
      allowReserved: parameter.allowReserved,
      contentType: parameter.contentType,
      segments: parameter.segments,
      value: itemDelimiters ? joinItems(value, itemDelimiters) : value,
      source: argument,
      mustArrive: capability.mutates,
    });
  }
  for (const field of fields) guardMethod(field, capability);
  return fields;
}

const joinTarget = (path: string, query: string): string =>
  query ? `${path || '/'}?${query}` : path || '/';

/**
 * The link stands for the arguments in the path and query. Credentials and fixed values are ours to
 * set again.
 */
function pageTarget(
  { address, charsets }: Plan,
  pageUrl: string,
  firstPage: string,
  pinned: Field[],
): string {
  const url = httpUrl(pageUrl, address.origin + firstPage);
  if (url?.origin !== address.origin) {
    const where = url
      ? `is on ${url.origin}, not on ${address.origin}`
      : 'is not an http or https address';
    throw new CapsmithError(
      'api_error',
      `The link to the next page ${where}, so it was not followed and the list is not whole.`,
    );
  }
  const given = url.search.slice(1).split('&').filter(Boolean);
  const pairs = buildQuery(given, pinned, []).split('&');
  // The API wrote its own pairs in its charset.
  const charset = chooseCharset(charsets);
  const recoded = pairs.map((pair) =>
    charset && !given.includes(pair) ? recode(pair, charset) : pair,
  );
  return joinTarget(url.pathname, recoded.join('&'));
}

const isInAddress = (field: Field): boolean => /^(?:path|query)/.test(field.in);

function assemble(plan: Plan, call: RoutedCall, pinned: Field[]): Outgoing {
  const { endpoint, address } = plan;
  // Pinned values come first, so that they are what fills a placeholder.
  const fields = [...pinned, ...argumentFields(plan, call)];
  const { path, query } = buildTarget(plan.template, fields, plan.queryKeys);
  guardPath(path, fields, plan.barred);
  const charset = chooseCharset(plan.charsets);
  if (charset) assertFits(fields.filter(isInAddress), charset);
  const target = joinTarget(address.basePath + recode(path, charset), recode(query, charset));
  const link = LINKED_URL.get(call);
  const linked = link && pageTarget(plan, link, target, pinned);
  // A search by POST that links to another path has kept its query there, for a GET to read.
  const isPlainGet =
    linked && endpoint.method === 'POST' && linked.split('?')[0] !== target.split('?')[0];
  const bodyFields = fields.filter((field) => field.in === 'body');
  const content = isPlainGet ? undefined : encodeBody(bodyFields, endpoint.body, plan.charsets);
  const headers = defaultHeaders(plan.accept, content);
  for (const [name, value] of Object.entries(REQUEST_HEADERS.get(call) ?? {}))
    setHeader(headers, name, value);
  addHeaders(headers, fields);
  // No other Content-Type knows the boundary.
  if (content?.contentType.startsWith('multipart/'))
    setHeader(headers, 'Content-Type', content.contentType);
  return {
    method: isPlainGet ? 'GET' : endpoint.method,
    origin: address.origin,
    target: linked || target,
    headers,
    content,
  };
}

/** `pinned` holds the credentials and fixed values. */
export function buildRequest(plan: Plan, call: RoutedCall, pinned: Field[]): Outgoing {
  try {
    return assemble(plan, call, pinned);
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
    throw new CapsmithError(
      'invalid_arguments',
      'An argument holds half of a surrogate pair, which is not text. Nothing was sent.',
    );
  }
}

/** What a dry run answers, for a request that was built with masks for secrets. */
export function showRequest(request: Outgoing): Result {
  const headers = Object.fromEntries(
    [...request.headers].map(([name, [, value]]) => [name, value]),
  );
  const shown = {
    method: request.method,
    url: urlOf(request),
    headers,
    body: request.content?.shown,
  };
  return { kind: 'json', data: parseJson(stringifyJson(shown).replaceAll(ENCODED_MASK, MASK)) };
}
