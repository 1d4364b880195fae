// Names the capability and arguments that read what a 202 or a Location points to.
import { type Catalog, isWithinAccess } from '../../core/catalog.js';
import type { Capability, Endpoint, JsonSchema, Parameter } from '../../core/declarations.js';
import { httpUrl } from '../../core/http-syntax.js';
import { isRecord } from '../../core/json.js';
import type { Meta, Result } from '../../core/result.js';
import { percentDecode } from '../request/percent.js';
import type { Plan } from '../request/plan.js';
import { addressIn, type Reply, urlOf } from '../transport/exchange.js';
import { LEADING_HEADERS } from './head.js';
import type { Receiving } from './receive.js';

type Values = Record<string, unknown>;

const MAX_ADDRESS_LENGTH = 2048;
const JOB_FIELD =
  /^(?:(?:status|poll(?:ing)?|monitor|job|task|operation)[-_]?(?:ur[il]|link|href)|location)$/i;
const PLACEHOLDER = /\{([^{}]+)\}/;

/** Best first. A 202 with no such header often gives the job's address in its body. */
function addressesIn(reply: Reply, result: Result): string[] {
  const named = LEADING_HEADERS.flatMap((name) => addressIn(reply, name) ?? []);
  const data = reply.status === 202 && result.kind === 'json' ? result.data : undefined;
  const fields = Object.entries(isRecord(data) ? data : {}).filter(([key]) => JOB_FIELD.test(key));
  return [...named, ...fields.map(([, value]) => value)].filter(
    (each): each is string => typeof each === 'string' && each.length <= MAX_ADDRESS_LENGTH,
  );
}

const parameterAt = ({ parameters }: Endpoint, place: Parameter['in'], name: string) =>
  parameters.find((each) => each.in === place && each.name === name);

/** Literals are at even indexes, and the names of placeholders at odd ones. */
const piecesOf = ({ path }: Endpoint): string[] =>
  (path.split(/[?#]/, 1)[0] ?? '').replace(/\/$/, '').split(PLACEHOLDER);

const patterns = new WeakMap<Endpoint, RegExp>();

function patternOf(endpoint: Endpoint): RegExp {
  const sourceOf = (piece: string, index: number): string => {
    if (index % 2 === 0) return piece.replace(/[^\w/]/g, '\\$&');
    return parameterAt(endpoint, 'path', piece)?.segments ? '(.+?)' : '([^/]+?)';
  };
  const pattern =
    patterns.get(endpoint) ?? new RegExp(`^${piecesOf(endpoint).map(sourceOf).join('')}/?$`);
  patterns.set(endpoint, pattern);
  return pattern;
}

function typed(text: string, { type }: JsonSchema = {}): unknown {
  const types = [type].flat();
  const isNumber = types.includes('integer') || types.includes('number');
  return isNumber && String(Number(text)) === text ? Number(text) : text;
}

/** The arguments with which a capability asks for this very address, if there are any. */
function argumentsFor(
  { input }: Capability,
  endpoint: Endpoint,
  path: string,
  query: URLSearchParams,
  { queryKeys, address }: Plan,
): Values | undefined {
  const match = patternOf(endpoint).exec(path);
  if (!match) return undefined;
  const values: Values = {};
  const fits = (parameter: Parameter | undefined, text: string): boolean => {
    const { argument, fixed } = parameter ?? {};
    if (argument === undefined) return !fixed || !('value' in fixed) || `${fixed.value}` === text;
    if (Object.hasOwn(values, argument)) return false;
    values[argument] = typed(text, input.properties?.[argument]);
    return true;
  };
  const pieces = piecesOf(endpoint);
  for (const [index, encoded] of match.slice(1).entries()) {
    const text = percentDecode(encoded);
    // A quoted OData key doubles its quotes.
    const value = pieces[index * 2]?.endsWith("'") ? text.replaceAll("''", "'") : text;
    if (!fits(parameterAt(endpoint, 'path', pieces[index * 2 + 1] ?? ''), value)) return undefined;
  }
  const sentAnyway = new URLSearchParams(`${address.query}&${endpoint.path.split('?')[1] ?? ''}`);
  for (const [name, text] of query) {
    if (queryKeys.includes(name) || sentAnyway.get(name) === text) continue;
    const parameter = parameterAt(endpoint, 'query', name);
    if (!parameter || !fits(parameter, text)) return undefined;
  }
  return values;
}

/** Only a read that the caller may make, of the API that answered, is ever named. */
export async function followUpOf(
  reply: Reply,
  result: Result,
  { call, plan }: Receiving,
  catalog: Catalog,
): Promise<Meta['followUp']> {
  const { origin, basePath } = plan.address;
  for (const address of addressesIn(reply, result)) {
    const url = httpUrl(address, urlOf(reply.request));
    if (url?.origin !== origin || !url.pathname.startsWith(`${basePath}/`)) continue;
    const path = url.pathname.slice(basePath.length);
    let best: { followUp: Meta['followUp']; literals: number } | undefined;
    for (const capability of await catalog.onSurface(call.surface)) {
      const { id, endpoint, mutates } = capability;
      if (endpoint?.method !== 'GET' || endpoint.api !== plan.endpoint.api || mutates) continue;
      const values = argumentsFor(capability, endpoint, path, url.searchParams, plan);
      if (!values || !isWithinAccess(capability, call.caller.access)) continue;
      // As on a server, `/jobs/latest` wins over `/jobs/{id}`.
      const literals = endpoint.path.replace(/\{[^{}]*\}/g, '').length;
      if (literals > (best?.literals ?? -1))
        best = { followUp: { id, arguments: values }, literals };
    }
    if (best) return best.followUp;
  }
  return undefined;
}
