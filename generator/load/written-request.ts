// What a hand-written capability's entry says of its arguments and, for an endpoint, its request.
import { listKeyNames } from '../../runtime/client/credentials/credentials.js';
import type { Api } from '../../runtime/core/declarations.js';
import type { ApiManifest } from '../manifest/format.js';
import { checkFixed, hasWireName } from '../model/arguments.js';
import type { Route } from '../model/model.js';
import type { Request } from '../model/signature.js';
import { argumentNameFault, inputKey } from '../naming/argument-names.js';
import { listPlaceholders } from '../naming/route.js';
import type { WireInput } from '../openapi/document.js';
import {
  declareBody,
  type EntryContext,
  isCamelCase,
  listWireInputs,
  readArgument,
  toCamelCase,
} from './wire-inputs.js';

function findNameFault(name: string, others: string[], forEndpoint: boolean): string | undefined {
  if (name === 'action' && forEndpoint)
    return `${argumentNameFault(name)} Declare it under "input" by that name, with "wire: action".`;
  return isCamelCase(name)
    ? argumentNameFault(name, others)
    : `Arguments are named in camelCase. Rename "${name}" to "${toCamelCase(name)}".`;
}

/** A handler sends nothing, so the location of its inputs only keeps them apart. */
export function readHandler(context: EntryContext): Request {
  const { entry, report } = context;
  const names: Record<string, string> = {};
  const inputs = Object.keys(entry.input ?? {}).map((name): WireInput => {
    const { wire, schema, required } = readArgument(name, context);
    const fault = findNameFault(name, Object.values(names), false);
    if (fault) report(['input', name], fault);
    else names[inputKey({ in: 'query', name })] = name;
    for (const key of Object.keys(wire)) report(['input', name, key], onlyForEndpoints(key));
    return { in: 'query', name, required, schema };
  });
  return { shape: { inputs }, names };
}

export const onlyForEndpoints = (key: string): string =>
  `"${key}" is for endpoints, and this is a handler. Remove it.`;

function findPathFault({ path, template }: Route): string | undefined {
  if (/[{}]/.test(template().path.replace(/\{[^{}/]+\}/g, '')))
    return 'A brace in the path is not part of a {placeholder}. Close or remove it.';
  if (/(?:^|\/)(?:\.|%2e){1,2}(?:[/?]|$)|^\/\//i.test(path))
    return "The path must stay below the API's address. Write it in full, with no dot segment or leading //.";
  if (path.includes('#'))
    return 'What follows a # is never sent. Remove it, or write a real # as %23.';
  const [, name] = /^[^?]*\/:(\w+)/.exec(path) ?? [];
  return name && `Write the placeholder :${name} as {${name}}. For a real colon there, write %3A.`;
}

/** `owner` is the manifest of the endpoint's API. */
export function readEndpoint(
  http: Route,
  api: Api,
  owner: ApiManifest | undefined,
  context: EntryContext,
): Request {
  const { entry, report } = context;
  const pathFault = findPathFault(http);
  if (pathFault) report(['endpoint'], pathFault);
  const placeholders = listPlaceholders(http.template().path);
  const open = placeholders.filter((name) => !listKeyNames(api, 'path').includes(name));
  // The default bearer token is only a guess at where the secret goes, and this path says where.
  const isGuessed = !owner?.auth && !owner?.openapi;
  const security = isGuessed && open.length < placeholders.length ? [] : undefined;
  const inputs = listWireInputs(http.method, open, context);

  const names: Record<string, string> = {};
  for (const input of inputs) {
    const isFixed = Object.keys(entry.fixed ?? {}).some((name) => hasWireName(input, name));
    const name = input.key ?? input.name;
    const at = input.key ? ['input', input.key] : [input.in === 'path' ? 'endpoint' : 'body'];
    const slot = Object.entries(api.credentials).find(
      ([, each]) => each.type === 'key' && each.in === input.in && hasWireName(input, each.name),
    );
    if (slot)
      report(
        at,
        `"${input.name}" is the credential "${slot[0]}", which is sent by itself. Remove this argument.`,
      );
    // A key that is the wire name too is named as an imported parameter is.
    const isDerived =
      name === input.name && (input.key === undefined || !isCamelCase(name)) && name !== 'action';
    if (isFixed || isDerived) continue;
    const fault = findNameFault(name, Object.values(names), true);
    if (fault) report(at, fault);
    else names[inputKey(input)] = name;
  }
  checkFixed(entry.fixed, inputs, report, ' Declare it under "input", which says where it goes.');
  const body = declareBody(inputs, context);
  const shape = { inputs: inputs.map(({ key, ...input }) => input), body, security };
  return { shape, names, fixed: entry.fixed };
}
