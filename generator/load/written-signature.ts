// The arguments of a hand-written capability and, for an endpoint, its request.

import { listKeyNames } from '../../runtime/client/credentials/credentials.js';
import type { Api, JsonSchema } from '../../runtime/core/declarations.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { CapabilityManifest } from '../manifest/format.js';
import { bindArguments, hasWireName } from '../model/arguments.js';
import type { Route, Signature } from '../model/model.js';
import { withSegments } from '../model/segments.js';
import { argumentNameFault, inputKey } from '../naming/argument-names.js';
import { listPlaceholders } from '../naming/route.js';
import {
  declareBody,
  type EntryContext,
  isCamelCase,
  listWireInputs,
  readArgument,
  toCamelCase,
} from './wire-inputs.js';

type Arguments = Pick<Signature, 'input' | 'positional' | 'endpoint'>;

function nameFault(name: string, others: string[], forEndpoint: boolean): string | undefined {
  if (name === 'action' && forEndpoint)
    return `${argumentNameFault(name)} Declare it under "input" by that name, with "wire: action".`;
  return isCamelCase(name)
    ? argumentNameFault(name, others)
    : `Arguments are named in camelCase. Rename "${name}" to "${toCamelCase(name)}".`;
}

export function handlerArguments(entry: CapabilityManifest, context: EntryContext): Arguments {
  const properties = new Map<string, JsonSchema>();
  const required: string[] = [];
  for (const name of Object.keys(entry.input ?? {})) {
    const argument = readArgument(name, entry, context);
    const fault = nameFault(name, [...properties.keys()], false);
    if (fault) context.report(['input', name], fault);
    for (const key of Object.keys(argument.wire))
      context.report(
        ['input', name, key],
        `"${key}" is for endpoints, and this is a handler. Remove it.`,
      );
    properties.set(name, argument.schema);
    if (argument.required) required.push(name);
  }
  return {
    input: {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
      additionalProperties: false,
    },
    positional: [],
  };
}

export function endpointArguments(
  entry: CapabilityManifest,
  http: Route,
  api: Api,
  context: EntryContext,
): Arguments {
  const { report } = context;
  const template = http.template();
  if (/[{}]/.test(template.path.replace(/\{[^{}/]+\}/g, '')))
    report(['endpoint'], 'A brace in the path is not part of a {placeholder}. Close or remove it.');
  if (/(?:^|\/)(?:\.|%2e){1,2}(?:[/?]|$)|^\/\//i.test(http.path))
    report(
      ['endpoint'],
      "The path must stay below the API's address. Write it in full, with no dot segment or leading //.",
    );
  const [, routeParameter] = /^[^?]*\/:(\w+)/.exec(http.path) ?? [];
  if (routeParameter)
    report(
      ['endpoint'],
      `Write the placeholder :${routeParameter} as {${routeParameter}}. For a real colon there, write %3A.`,
    );
  if (http.path.includes('#'))
    report(['endpoint'], 'What follows a # is never sent. Remove it, or write a real # as %23.');
  const open = listPlaceholders(template.path).filter(
    (name) => !listKeyNames(api, 'path').includes(name),
  );
  const inputs = listWireInputs(entry, http.method, open, context);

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
    const fault = nameFault(name, Object.values(names), true);
    if (fault) report(at, fault);
    else names[inputKey(input)] = name;
  }
  for (const name of Object.keys(entry.fixed ?? {})) {
    if (inputs.some((input) => hasWireName(input, name))) continue;
    const known = inputs.map((input) => input.name);
    report(
      ['fixed', name],
      `No parameter has the wire name "${name}".${didYouMean(name, known) || ' Declare it under "input", which says where it goes.'}`,
    );
  }

  const body = declareBody(entry, inputs, context);
  const wired = inputs.map(({ key, ...input }) => input);
  const { input, parameters, positional } = bindArguments(wired, {
    bodyRequired: true,
    names,
    fixed: entry.fixed,
  });
  const endpoint = {
    api: http.api,
    method: http.method,
    path: template.path,
    parameters: withSegments(parameters, template),
    ...(body && { body }),
  };
  return { input, positional, endpoint };
}
