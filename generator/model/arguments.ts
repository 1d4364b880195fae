// From the values that a request can carry to the arguments that callers see.
import type {
  Endpoint,
  FixedValue,
  JsonSchema,
  Parameter,
} from '../../runtime/core/declarations.js';
import { secretVariablesBehind } from '../../runtime/core/secrets/variables.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { FixedEntry, Report } from '../manifest/format.js';
import { inputKey, nameArguments } from '../naming/argument-names.js';
import { isAscii } from '../naming/words.js';
import type { WireInput } from '../openapi/document.js';
import { suggestsCredential } from './credential-names.js';
import type { Signature } from './model.js';

export interface BindOptions {
  /** Without it, the body's required fields are demanded only of a call that sends a body. */
  bodyRequired?: boolean;
  /** Names that are already settled, by input key. */
  names?: Record<string, string>;
  /** By wire name. */
  fixed?: Record<string, FixedEntry>;
  /** The form of each path value that spans segments, by wire name. */
  segments?: Map<string, string>;
}

type BoundArguments = Pick<Signature, 'input' | 'positional' | 'sharedParameters'> &
  Pick<Endpoint, 'parameters'>;

/** Unless the manifest says, a variable is secret only if its name or the wire name suggests so. */
export function toFixedValue(entry: FixedEntry, name?: string): FixedValue {
  if (typeof entry !== 'object') return { value: entry };
  if (!('variable' in entry) || entry.secret !== undefined || name === undefined) return entry;
  return suggestsCredential(name) || suggestsCredential(entry.variable)
    ? entry
    : { ...entry, secret: false };
}

/** The variables behind fixed values that must be masked. */
export const secretVariablesIn = (settings: { fixed?: Record<string, FixedEntry> }[]): string[] =>
  settings
    .flatMap(({ fixed = {} }) => Object.entries(fixed))
    .map(([name, entry]) => toFixedValue(entry, name))
    .flatMap(secretVariablesBehind);

export const hasWireName = (input: WireInput, name: string): boolean =>
  inputKey(input) === inputKey({ in: input.in, name });

/** A fixed value that fits no parameter is a misspelling, which would leave the real one open. */
export function checkFixed(
  fixed: Record<string, FixedEntry> = {},
  inputs: WireInput[],
  report: Report,
  advice = '',
): void {
  for (const name of Object.keys(fixed)) {
    if (inputs.some((input) => hasWireName(input, name))) continue;
    const known = inputs.map((input) => input.name);
    const hint = didYouMean(name, known) || advice;
    report(['fixed', name], `No parameter has the wire name "${name}".${hint}`);
  }
}

export function bindArguments(inputs: WireInput[], options: BindOptions = {}): BoundArguments {
  const names = nameArguments(inputs, options.names);
  const fixedEntries = Object.entries(options.fixed ?? {});
  const parameters: Parameter[] = [];
  const open = new Map<string, WireInput>();
  const properties: Record<string, JsonSchema> = {};
  const sharedParameters = new Map<string, string>();
  for (const input of inputs) {
    const { schema, required, sharedAs, ...wire } = input;
    const parameter: Parameter = wire;
    const fixed = fixedEntries.findLast(([name]) => hasWireName(input, name));
    if (fixed) parameter.fixed = toFixedValue(fixed[1], fixed[0]);
    else {
      const argument = names[inputKey(input)] as string;
      parameter.argument = argument;
      open.set(argument, input);
      // A transliterated name alone tells a reader little.
      properties[argument] = isAscii(input.name) ? schema : { title: input.name, ...schema };
      if (sharedAs) sharedParameters.set(argument, sharedAs);
    }
    const segments = input.in === 'path' && options.segments?.get(input.name);
    if (segments) parameter.segments = segments;
    parameters.push(parameter);
  }
  const argumentsWhere = (test: (input: WireInput) => unknown): string[] =>
    [...open.keys()].filter((argument) => test(open.get(argument) as WireInput));

  const bodyIsSent =
    options.bodyRequired || parameters.some((each) => each.in === 'body' && each.fixed);
  const required = argumentsWhere((input) => input.required && (input.in !== 'body' || bodyIsSent));
  const inBody = bodyIsSent ? [] : argumentsWhere((input) => input.in === 'body');
  const requiredWithBody = inBody.filter((argument) => open.get(argument)?.required);
  const dependencies = inBody
    .map((argument) => [argument, requiredWithBody.filter((other) => other !== argument)] as const)
    .filter(([, others]) => others.length > 0);

  const input: JsonSchema = {
    type: 'object',
    properties,
    ...(required.length > 0 && { required }),
    ...(dependencies.length > 0 && { dependentRequired: Object.fromEntries(dependencies) }),
    additionalProperties: false,
  };
  const positional = argumentsWhere((input) => input.in === 'path');
  return { input, parameters, positional, sharedParameters };
}
