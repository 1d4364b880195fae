import type { Interceptor } from '../call.js';
import type { App, Capability, JsonSchema } from '../declarations.js';
import { CapsmithError } from '../error.js';
import { isRecord } from '../json.js';
import { once } from '../once.js';
import { coerceArguments, Position } from '../schema/coerce.js';
import { fitsPlainly } from '../schema/plain.js';
import { childrenOf, type Definitions } from '../schema/walk.js';
import { didYouMean } from '../suggestion.js';

type Reader = (input: Record<string, unknown>) => Record<string, unknown>;

const MAX_LISTED_NAMES = 40;

const hasReference = (schema: JsonSchema): boolean =>
  schema.$ref !== undefined || childrenOf(schema).some(hasReference);

/** The app's shared definitions, loaded only if `schema` refers to one. */
export async function definitionsFor(app: App, schema: JsonSchema): Promise<Definitions> {
  const shared = hasReference(schema) ? await app.definitions() : {};
  return (name) => (Object.hasOwn(shared, name) ? shared[name] : undefined);
}

function refuseUnknown(
  input: Record<string, unknown>,
  properties: Record<string, JsonSchema>,
): void {
  const unknown = Object.keys(input).filter(
    (name) => !Object.hasOwn(properties, name) && input[name] !== undefined,
  );
  if (unknown.length === 0) return;
  const known = Object.keys(properties);
  const faults = unknown
    .slice(0, 5)
    .map((name) => `${JSON.stringify(name)} is not an argument.${didYouMean(name, known)}`);
  const choices =
    known.length === 0
      ? ' It takes none.'
      : known.length <= MAX_LISTED_NAMES
        ? ` It takes: ${known.join(', ')}.`
        : '';
  throw new CapsmithError('invalid_arguments', faults.join(' ') + choices);
}

/** Gives a function that checks arguments against `schema`, and returns them as dispatch should see them. */
export async function createArgumentReader(
  schema: JsonSchema,
  definitions: Definitions,
  applyDefaults = false,
): Promise<Reader> {
  const { compileValidator } = await import('../schema/validator.js');
  const validator = once(() => compileValidator(schema, definitions, applyDefaults));
  const root = new Position([schema], definitions);
  return (input) => {
    if (!isRecord(input))
      throw new CapsmithError('invalid_arguments', 'The arguments must be an object.');
    refuseUnknown(input, schema.properties ?? {});
    const { value, restoreDigits } = coerceArguments(input, root);
    const fault = validator()(value);
    if (fault) throw new CapsmithError('invalid_arguments', fault);
    restoreDigits();
    return value;
  };
}

export function validateArguments(app: App): Interceptor {
  const readers = new Map<string, Promise<Reader>>();
  const load = async ({ input, applyDefaults }: Capability): Promise<Reader> =>
    createArgumentReader(input, await definitionsFor(app, input), applyDefaults);
  return (next) => async (call) => {
    // A command makes one call, which is not worth loading ajv for if its arguments are simple.
    if (
      call.surface === 'cli' &&
      !call.capability.applyDefaults &&
      fitsPlainly(call.arguments, call.capability.input)
    )
      return next(call);
    const reader = readers.get(call.id) ?? load(call.capability);
    readers.set(call.id, reader);
    return next({ ...call, arguments: (await reader)(call.arguments) });
  };
}
