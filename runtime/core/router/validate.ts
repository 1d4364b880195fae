// The one path by which arguments are read and checked, whatever surface they came from.

import type { AppDeclarations } from '../app.js';
import type { RoutedCall } from '../call.js';
import type { Capability, JsonSchema } from '../declarations.js';
import { CapsmithError } from '../error.js';
import { OPEN_FILE } from '../files.js';
import { isRecord } from '../json.js';
import { Coercion, type CoercionOptions } from '../schema/coerce.js';
import { describeFaults } from '../schema/faults.js';
import { type TimeLimit, withPatterns } from '../schema/patterns.js';
import { Position } from '../schema/position.js';
import { Validator } from '../schema/validator.js';
import {
  allowPath,
  type Definitions,
  listChildren,
  mapChildren,
  reachableDefinitions,
} from '../schema/walk.js';

type Values = Record<string, unknown>;
type Reader = (input: Values) => Values;

interface ReaderOptions extends CoercionOptions {
  strict?: boolean;
  /** What the arguments must fit, where that is less than the whole schema. */
  enforced?: JsonSchema;
  timeLimit?: TimeLimit;
}

/** Actions that make something new, so that no blank can clear a field or widen a selection. */
const MAKES_NEW =
  /\.(?:create|add|insert|register|upload|submit|send|post|generate|invite|copy|clone|fork)(?:_|$)/;
const IN_BULK = /(?:^|[^a-z])(?:bulk|batch|mass|all|many)(?:[^a-z]|$)/i;

const hasReference = (schema: JsonSchema): boolean =>
  schema.$ref !== undefined || listChildren(schema).some(hasReference);

/** The app's shared definitions, loaded only if `schema` refers to one. */
export async function definitionsFor(
  app: AppDeclarations,
  schema: JsonSchema,
): Promise<Definitions> {
  const shared = hasReference(schema) ? await app.definitions() : {};
  return (name) => (Object.hasOwn(shared, name) ? shared[name] : undefined);
}

/** Gives a function that checks arguments, and returns a copy as dispatch should see it. */
export function createArgumentReader(
  schema: JsonSchema,
  definitions: Definitions,
  options: ReaderOptions = {},
): Reader {
  const root = new Position(schema, definitions);
  // An unknown argument would vanish from the request, so it is refused whatever the schema says.
  const closed = { ...(options.enforced ?? schema), additionalProperties: false };
  return (input) => {
    if (!isRecord(input))
      throw new CapsmithError('invalid_arguments', 'The arguments must be an object.');
    const { value, faults } = withPatterns((test) => {
      const validator = new Validator(definitions, test, options.strict ?? false);
      const coercion = new Coercion(validator, options);
      const copy = coercion.copy(input, root) as Values;
      return { value: copy, faults: [...coercion.faults, ...validator.faultsIn(copy, closed)] };
    }, options.timeLimit);
    if (faults.length > 0) throw new CapsmithError('invalid_arguments', describeFaults(faults));
    return value;
  };
}

function explainBlankDoubt({ id, mutates, destructive, endpoint }: Capability): string | undefined {
  if (!mutates) return undefined;
  if (destructive || IN_BULK.test(`${id} ${endpoint?.path ?? ''}`))
    return 'and without it the call could reach more than was meant';
  // The last part of an id is its action.
  const isNew = MAKES_NEW.test(id.slice(id.lastIndexOf('.'))) && endpoint?.method !== 'PATCH';
  return isNew ? undefined : 'and on this write it could mean either "clear it" or "not given"';
}

/** What holds when validation is left to the API: known names, and what picks a write's target. */
function namesOnly({ input, endpoint, mutates }: Capability): JsonSchema {
  const picksTarget = (name: string): boolean =>
    endpoint?.parameters.some(
      (each) => each.argument === name && (each.in === 'path' || (mutates && each.in === 'query')),
    ) ?? true;
  return {
    properties: Object.fromEntries(Object.keys(input.properties ?? {}).map((name) => [name, {}])),
    required: input.required?.filter(picksTarget),
  };
}

function chooseOptions(capability: Capability): ReaderOptions {
  const { applyDefaults, validation, endpoint } = capability;
  const outsideBody = endpoint?.parameters.filter(
    (each) => each.in !== 'body' && !each.contentType,
  );
  return {
    applyDefaults,
    strict: validation === 'strict',
    blankDoubt: explainBlankDoubt(capability),
    nullless: new Set(outsideBody?.flatMap(({ argument }) => argument ?? [])),
    ...(validation === 'off' && { asGiven: true, enforced: namesOnly(capability) }),
  };
}

/** The same schemas, in which each file may be given by its path. */
function allowPaths(input: JsonSchema, definitions: Definitions): [JsonSchema, Definitions] {
  const change = (schema: JsonSchema): JsonSchema =>
    schema['x-file'] ? allowPath(schema) : mapChildren(schema, change);
  const reached = Object.entries(reachableDefinitions([input], definitions));
  const changed = new Map(reached.map(([name, schema]) => [name, change(schema)]));
  return [change(input), (name) => changed.get(name)];
}

/** Gives the call with its arguments read. Reading them a second time changes nothing. */
export function createValidation(
  app: AppDeclarations,
  timeLimit?: TimeLimit,
): (call: RoutedCall) => Promise<RoutedCall> {
  const readers = new Map<string, Reader>();
  const load = async (call: RoutedCall, key: string): Promise<Reader> => {
    const { capability } = call;
    const { input } = capability;
    const options = { ...chooseOptions(capability), timeLimit };
    const definitions = await definitionsFor(app, input);
    const reader = createArgumentReader(
      ...(OPEN_FILE.get(call) ? allowPaths(input, definitions) : ([input, definitions] as const)),
      options,
    );
    readers.set(key, reader);
    return reader;
  };
  return async (call) => {
    const key = OPEN_FILE.get(call) ? `${call.id} with paths` : call.id;
    const read = readers.get(key) ?? (await load(call, key));
    return { ...call, arguments: read(call.arguments) };
  };
}
