// A write's arguments as the one body that the API gets, and the way back.
import {
  type Capability,
  type Definitions,
  isRecord,
  type JsonSchema,
  listTypes,
  parseIfJson,
} from '../../runtime/core/index.js';

type Values = Record<string, unknown>;

export interface WrittenBody {
  value: unknown;
  schema: JsonSchema;
  /** The call's arguments, with `body` in place of the one that it had. */
  toArguments(body: unknown): Values;
}

/** Validation would parse JSON text that is given for an object, but it may come later. */
function parseText(value: unknown, schema: JsonSchema, definitions: Definitions): unknown {
  if (typeof value !== 'string') return value;
  const types = listTypes(schema, definitions);
  if (types.has('string') || !(types.has('object') || types.has('array'))) return value;
  return parseIfJson(value);
}

export function readBody(
  { endpoint, input }: Capability,
  values: Values,
  definitions: Definitions,
): WrittenBody {
  const parts = (endpoint?.parameters ?? []).flatMap(({ argument, name, in: place }) => {
    if (place !== 'body' || !argument) return [];
    const schema = input.properties?.[argument] ?? {};
    return [{ argument, name, schema, value: parseText(values[argument], schema, definitions) }];
  });
  const rest = parts.find(({ name }) => name === '');
  const named = parts.filter(({ name }) => name !== '');
  if (rest && named.length === 0)
    return { ...rest, toArguments: (body) => ({ ...values, [rest.argument]: body }) };
  const given = named.filter(({ value }) => value !== undefined);
  return {
    value: {
      ...(isRecord(rest?.value) && rest.value),
      ...Object.fromEntries(given.map(({ name, value }) => [name, value])),
    },
    schema: {
      properties: Object.fromEntries(named.map(({ name, schema }) => [name, schema])),
      additionalProperties: rest?.schema.additionalProperties,
      required: named
        .filter(({ argument }) => input.required?.includes(argument))
        .map(({ name }) => name),
    },
    toArguments(body) {
      const [others, result] = [{ ...(body as Values) }, { ...values }];
      for (const { argument, name } of named) {
        delete result[argument];
        if (others[name] !== undefined) result[argument] = others[name];
        delete others[name];
      }
      return rest && Object.keys(others).length > 0
        ? { ...result, [rest.argument]: others }
        : result;
    },
  };
}
