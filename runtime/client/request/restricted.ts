// Keeps a call's values from turning it into another operation:
// `POST /items/{id}` with `purge` is `POST /items/purge`.

import type {
  Capability,
  Endpoint,
  RestrictedRoute,
  Restrictions,
} from '../../core/declarations.js';
import { isRecord } from '../../core/json.js';
import { type Field, refuse } from './field.js';
import { percentDecode } from './percent.js';
import { fits, formsOf, routeOf, type Shape, shapeOf } from './segments.js';

export type { Shape };

const OVERRIDE_NAME = /^(?:_method|x-(?:http-)?method(?:-override)?)$/i;
const WRITE_METHOD = /^\s*(?:POST|PUT|PATCH|MERGE|DELETE)\s*$/i;

/** Whether `route` asks for more than `own` does, or is kept off one of its surfaces. */
export function isStricter(route: Restrictions, own: Restrictions): boolean {
  const { surfaces } = route;
  return Boolean(
    (route.mutates && !own.mutates) ||
      (route.destructive && !own.destructive) ||
      (route.risk === 'high' && own.risk !== 'high') ||
      (surfaces !== undefined &&
        (own.surfaces?.some((surface) => !surfaces.includes(surface)) ?? true)),
  );
}

/**
 * As the most lenient server reads a path: decoded before routing, in any case, with dots and empty
 * segments resolved.
 */
function segmentsOf(path: string): string[] {
  const segments: string[] = [];
  for (const segment of percentDecode(path).toLowerCase().split(/[/\\]/)) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return segments;
}

/**
 * A route that fits the endpoint's template itself is the more general of the two, so a server
 * prefers the endpoint.
 */
export function barredShapes(routes: RestrictedRoute[], capability: Capability): Shape[] {
  const { api, method, path = '', parameters = [] } = capability.endpoint ?? {};
  const own = formsOf(routeOf(path, parameters)).map(segmentsOf);
  return routes
    .filter(
      (route) => route.api === api && route.method === method && isStricter(route, capability),
    )
    .map((route) => formsOf(route.path).map((form) => shapeOf(segmentsOf(form))))
    .filter((shapes) => !own.every((form) => shapes.some((shape) => fits(shape, form))))
    .flat();
}

function mayReach(path: string, shapes: Shape[]): boolean {
  // Other servers keep an encoded slash inside its segment, and some read the `.json` of
  // `purge.json` as a format.
  const spellings = new Set([
    path,
    path.replace(/%(?=2F|5C)/gi, '%25'),
    path.replace(/\.\w+(?=\/?$)/, ''),
  ]);
  return [...spellings]
    .map(segmentsOf)
    .some((segments) => shapes.some((shape) => fits(shape, segments)));
}

/**
 * Whether a redirect to `path`, below the base URL, would turn a call into a stricter operation.
 */
export function isRestrictedTarget(
  routes: RestrictedRoute[],
  capability: Capability,
  endpoint: Endpoint,
  path: string,
): boolean {
  const own = formsOf(routeOf(endpoint.path, endpoint.parameters)).map(segmentsOf);
  const staysOwn = own.some((form) => fits(shapeOf(form), segmentsOf(path)));
  // Away from its own template, the endpoint wins over no other route.
  const from = staysOwn ? endpoint : { ...endpoint, path: '' };
  return mayReach(path, barredShapes(routes, { ...capability, endpoint: from }));
}

/** The error does not say what the path would reach, since that may be hidden. */
export function guardPath(path: string, fields: Field[], barred: Shape[]): void {
  const given =
    barred.length > 0 ? fields.filter((field) => field.in === 'path' && !field.pinned) : [];
  if (!given[0] || !mayReach(path, barred)) return;
  const source = given.map((field) => field.source).join(' or ');
  refuse(
    { ...given[0], source },
    'would make the path address something else. Give another value.',
  );
}

/**
 * What a field would send under `_method` without declaring it, as a key of an object or in a
 * ready-made form.
 */
function undeclaredMethod({ in: location, name, value }: Field): unknown {
  if (location === 'body' && name !== '') return undefined;
  if (isRecord(value)) return value._method;
  const isForm = typeof value === 'string' && (location === 'body' || location === 'querystring');
  return isForm ? /(?:^|&)(?:_|%5F)method=([^&]*)/i.exec(value)?.[1] : undefined;
}

/**
 * Many frameworks run the method that `_method` or a header names. A declared one may name a write
 * that the flags already allow.
 */
export function guardMethod(field: Field, { mutates, destructive, risk }: Restrictions): void {
  const isDeclared = OVERRIDE_NAME.test(field.name);
  const named = isDeclared ? field.value : undeclaredMethod(field);
  if (named === undefined || (mutates && risk === 'high')) return;
  const methods = [named]
    .flat()
    .filter((each) => typeof each === 'string' && WRITE_METHOD.test(percentDecode(each)));
  if (
    methods.length === 0 ||
    (isDeclared && mutates && (destructive || !/delete/i.test(percentDecode(methods.join()))))
  )
    return;
  refuse(
    field,
    "would override the request's method, which makes it another operation. Leave that out.",
  );
}
