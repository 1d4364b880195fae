// Changes to what an endpoint sends, and where.
import type { Endpoint, Parameter, Security } from '../../runtime/core/declarations.js';
import { type AppModel, type CapabilityModel, printTarget } from '../model/model.js';
import { inputKey } from '../naming/argument-names.js';
import { listPlaceholders } from '../naming/route.js';
import { breaking, differ, type Finding, harmless, paired, wider } from './change.js';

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
  if (was.server !== is.server)
    yield wider`Its own server changes from ${was.server} to ${is.server}.`;
  const getSecurity = ({ security, api }: Endpoint, model: AppModel): Security | undefined =>
    security ?? model.apis[api]?.security;
  // A change to the API's own security is told once, for the app.
  if (differ(was.security, is.security) && differ(getSecurity(was, before), getSecurity(is, after)))
    yield wider`It is sent the credentials ${getSecurity(is, after)}, in place of ${getSecurity(was, before)}.`;
  if (was.body && is.body && was.body.contentType !== is.body.contentType)
    yield wider`Its body is sent as ${is.body.contentType}, in place of ${was.body.contentType}.`;
  if (was.accept !== is.accept)
    yield harmless`It asks for ${is.accept ?? 'the default type'}, in place of ${was.accept ?? 'the default type'}.`;
  for (const key of ['format', 'delimiter', 'lists'] as const)
    if (differ(was.reply?.[key], is.reply?.[key]))
      yield breaking`The ${key} of its reply changes from ${was.reply?.[key]} to ${is.reply?.[key]}.`;
  const [shown, shows] = [was.reply?.headers ?? [], is.reply?.headers ?? []];
  for (const name of shows.filter((each) => !shown.includes(each)))
    yield harmless`Callers now see the reply's header ${name}.`;
  for (const name of shown.filter((each) => !shows.includes(each)))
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
    for (const key of ['style', 'explode', 'allowReserved', 'contentType', 'segments'] as const)
      if (earlier[key] !== later[key])
        yield wider`The ${key} of ${inputKey(later)} changes from ${earlier[key]} to ${later[key]}.`;
  }
}
