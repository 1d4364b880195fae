// From the values that a request can carry to the arguments that callers see.
import type { FixedValue, JsonSchema, Parameter } from '../../runtime/core/declarations.js';
import { secretVariablesBehind } from '../../runtime/core/secrets/variables.js';
import type { FixedEntry } from '../manifest/format.js';
import { inputKey, nameArguments } from '../naming/argument-names.js';
import { isAscii } from '../naming/words.js';
import type { WireInput } from '../openapi/document.js';
import { suggestsCredential } from './credential-names.js';

export interface BindOptions {
  /** Without it, the body's required fields are demanded only of a call that sends a body. */
  bodyRequired?: boolean;
  /** Names that are already settled, by input key. */
  names?: Record<string, string>;
  /** By wire name. */
  fixed?: Record<string, FixedEntry>;
}

export interface BoundArguments {
  input: JsonSchema;
  parameters: Parameter[];
  /** The path's arguments. */
  positional: string[];
  sharedParameters: Map<string, string>;
  /** Every name, by input key. */
  names: Record<string, string>;
}

/**
 * Unless the manifest says, a variable is a secret only if its name or the wire name suggests so.
 */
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

export function bindArguments(inputs: WireInput[], options: BindOptions = {}): BoundArguments {
  const names = nameArguments(inputs, options.names);
  const fixedEntries = Object.entries(options.fixed ?? {});
  const parameters: Parameter[] = [];
  const open: (WireInput & { argument: string })[] = [];
  for (const input of inputs) {
    const { schema, required, sharedAs, ...wire } = input;
    const fixed = fixedEntries.findLast(([name]) => hasWireName(input, name));
    const argument = names[inputKey(input)] as string;
    parameters.push(
      fixed ? { ...wire, fixed: toFixedValue(fixed[1], fixed[0]) } : { ...wire, argument },
    );
    // A transliterated name alone tells a reader little.
    if (!fixed)
      open.push({
        ...input,
        argument,
        schema: isAscii(input.name) ? schema : { title: input.name, ...schema },
      });
  }
  const argumentsWhere = (test: (input: WireInput) => boolean): string[] =>
    open.filter(test).map(({ argument }) => argument);

  const bodyIsSent =
    options.bodyRequired ||
    parameters.some((parameter) => parameter.in === 'body' && parameter.fixed);
  const required = argumentsWhere((input) => input.required && (input.in !== 'body' || bodyIsSent));
  const requiredWithBody = bodyIsSent
    ? []
    : argumentsWhere((input) => input.required && input.in === 'body');
  const dependencies = argumentsWhere((input) => input.in === 'body')
    .map((argument) => [argument, requiredWithBody.filter((other) => other !== argument)] as const)
    .filter(([, others]) => others.length > 0);

  const input: JsonSchema = {
    type: 'object',
    properties: Object.fromEntries(open.map(({ argument, schema }) => [argument, schema])),
    ...(required.length > 0 && { required }),
    ...(dependencies.length > 0 && { dependentRequired: Object.fromEntries(dependencies) }),
    additionalProperties: false,
  };
  const positional = argumentsWhere((input) => input.in === 'path');
  const sharedParameters = new Map(
    open.flatMap(({ argument, sharedAs }) => (sharedAs ? [[argument, sharedAs]] : [])),
  );
  return { input, parameters, positional, sharedParameters, names };
}
