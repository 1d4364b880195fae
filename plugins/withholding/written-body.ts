// A write's arguments as the one body that the API gets, and the way back.
import type { JsonSchema, RoutedCall } from '../../runtime/core/index.js';
import { type Definitions, isRecord, parseJson, typesOf } from '../../runtime/core/index.js';

export interface WrittenBody {
  value: unknown;
  schema: JsonSchema;
  /** The call's arguments, with `body` in place of the one that it had. */
  argumentsOf(body: unknown): Record<string, unknown>;
}

export function bodyOf(
  { capability, arguments: values }: RoutedCall,
  definitions: Definitions,
): WrittenBody {
  const parts = (capability.endpoint?.parameters ?? []).flatMap(
    ({ argument, name, in: location }) => {
      if (location !== 'body' || !argument) return [];
      const schema = capability.input.properties?.[argument] ?? {};
      return [{ argument, name, schema, value: parsed(values[argument], schema, definitions) }];
    },
  );
  const rest = parts.find(({ name }) => name === '');
  const named = parts.filter(({ name }) => name !== '');
  if (rest && named.length === 0)
    return { ...rest, argumentsOf: (body: unknown) => ({ ...values, [rest.argument]: body }) };
  const byName = <Value>(pick: (part: (typeof named)[number]) => Value): Record<string, Value> =>
    Object.fromEntries(named.map((part) => [part.name, pick(part)]));
  const argumentsOf = (body: unknown): Record<string, unknown> => {
    const others = { ...(body as Record<string, unknown>) };
    const result = { ...values };
    for (const { argument, name } of named) {
      if (others[name] !== undefined) result[argument] = others[name];
      delete others[name];
    }
    return rest?.value === undefined ? result : { ...result, [rest.argument]: others };
  };
  return {
    value: { ...(isRecord(rest?.value) && rest.value), ...byName(({ value }) => value) },
    schema: { properties: byName(({ schema }) => schema), allOf: rest ? [rest.schema] : [] },
    argumentsOf,
  };
}

/** Validation would parse JSON text that is given for an object, but it comes later. */
function parsed(value: unknown, schema: JsonSchema, definitions: Definitions): unknown {
  const types = typesOf(schema, definitions);
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  if (types.has('string') || !(types.has('object') || types.has('array'))) return value;
  try {
    return parseJson(value);
  } catch {
    return value;
  }
}
