// Changes to what an endpoint sends, and where.
import type { Endpoint, Parameter, Security } from '../../runtime/core/declarations.js';
import { type AppModel, type CapabilityModel, printTarget } from '../model/model.js';
import { inputKey } from '../naming/argument-names.js';
import { listPlaceholders } from '../naming/route.js';
import {
  breaking,
  differ,
  type Finding,
  harmless,
  listChanged,
  paired,
  wider,
  without,
} from './change.js';

/** What the route tells, or what is compared in its own way. */
const ROUTE = { api: null, method: null, path: null, parameters: null, body: null, reply: null };
const SLOT = { in: null, name: null, argument: null, fixed: null };
const BODY = { encoding: null, required: harmless };
const REPLY = { format: breaking, delimiter: breaking, lists: breaking, headers: null };

const isParameter = ({ parameters }: Endpoint, name: string): boolean =>
  parameters.some((each) => each.in === 'path' && each.name === name);

/**
 * Equal for two endpoints that differ only in what their placeholders are called. A credential's
 * placeholder is kept.
 */
export function printRoute({ signature }: CapabilityModel): string | undefined {
  const { endpoint } = signature;
  const path = endpoint?.path.replace(/\{([^{}]*)\}/g, (text, name) =>
    isParameter(endpoint, name) ? '{}' : text,
  );
  return endpoint && `${endpoint.api} ${endpoint.method} ${path}`;
}

/** By their place in the request, which in the path is a position. */
export function keyParameters(endpoint?: Endpoint): Record<string, Parameter> {
  const nameSlot = (parameter: Parameter): string =>
    parameter.in === 'path'
      ? `path #${listPlaceholders(endpoint?.path ?? '').indexOf(parameter.name) + 1}`
      : inputKey(parameter);
  return Object.fromEntries(
    (endpoint?.parameters ?? []).map((parameter) => [nameSlot(parameter), parameter]),
  );
}

function* compareFixed(name: string, old?: Parameter, now?: Parameter): Generator<Finding> {
  if (!differ(old?.fixed, now?.fixed)) return;
  if (now?.argument)
    yield wider`${name} was fixed to ${old?.fixed}, and callers now choose it as ${now.argument}.`;
  else if (!now) yield wider`${name} was fixed to ${old?.fixed}, and is no longer sent.`;
  else if (old?.fixed)
    yield wider`The fixed value of ${name} changes from ${old.fixed} to ${now.fixed}.`;
  // Callers could already have sent any literal value, but not a variable's.
  else
    yield (old && now.fixed && 'value' in now.fixed
      ? breaking
      : wider)`${name} is now fixed to ${now.fixed}.`;
}

export function* compareRequests(
  old: CapabilityModel,
  now: CapabilityModel,
  before: AppModel,
  after: AppModel,
): Generator<Finding> {
  if (printRoute(old) !== printRoute(now))
    yield wider`Its target changes from ${printTarget(old)} to ${printTarget(now)}.`;
  const [was, is] = [old.signature.endpoint, now.signature.endpoint];
  if (!was || !is) return;
  // A change to the API's own security is told once, for the app.
  const getSecurity = ({ security, api }: Endpoint, model: AppModel): Security | undefined =>
    security ?? model.apis[api]?.security;
  if (differ(was.security, is.security) && differ(getSecurity(was, before), getSecurity(is, after)))
    yield wider`It is sent the credentials ${getSecurity(is, after)}, in place of ${getSecurity(was, before)}.`;
  for (const [part, changes] of Object.entries({
    request: listChanged(was, is, { ...ROUTE, security: null, accept: harmless }),
    body: was.body && is.body ? listChanged(was.body, is.body, BODY) : [],
    reply: listChanged(was.reply, is.reply, REPLY),
  }))
    for (const { key, was, is, severity } of changes)
      yield severity`The ${key} of its ${part} changes from ${was} to ${is}.`;
  for (const name of without(is.reply?.headers, was.reply?.headers))
    yield harmless`Callers now see the reply's header ${name}.`;
  for (const name of without(was.reply?.headers, is.reply?.headers))
    yield breaking`Callers no longer see the reply's header ${name}.`;

  const oldSlots = new Map(
    Object.entries(keyParameters(was)).map(([slot, { argument }]) => [argument, slot]),
  );
  for (const [slot, earlier, later] of paired(keyParameters(was), keyParameters(is))) {
    yield* compareFixed(inputKey(later ?? (earlier as Parameter)), earlier, later);
    const from = later?.argument && oldSlots.get(later.argument);
    if (from && from !== slot)
      yield wider`${later.argument} is sent as ${slot}, in place of ${from}.`;
    if (!earlier || !later) continue;
    for (const { key, was, is } of listChanged(earlier, later, SLOT))
      yield wider`The ${key} of ${inputKey(later)} changes from ${was} to ${is}.`;
  }
}
