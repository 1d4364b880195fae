// A write's arguments as the one body that the API gets, and the way back.
import {
  type Definitions,
  isRecord,
  type JsonSchema,
  listTypes,
  parseIfJson,
  type RoutedCall,
} from '../../runtime/core/index.js';
import { Shape } from './fields.js';
import { chooseVariant, classifyWrite, type Kind } from './kinds.js';

type Values = Record<string, unknown>;

export type Subject = Pick<RoutedCall, 'capability' | 'arguments'>;

export interface Write {
  kind: Kind;
  body: unknown;
  shape: Shape;
  /** For a strategic merge: the key by which a list's items are merged, by `name` or `parent.name`. */
  mergedLists?: Record<string, string>;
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

export function describeWrite(subject: Subject, definitions: Definitions): Write {
  const values = subject.arguments;
  const capability = chooseVariant(subject.capability, values);
  const { endpoint, input, edit } = capability;
  const parts = (endpoint?.parameters ?? []).flatMap(({ argument, name, in: place }) => {
    if (place !== 'body' || !argument) return [];
    const schema = input.properties?.[argument] ?? {};
    return [{ argument, name, schema, value: parseText(values[argument], schema, definitions) }];
  });
  const rest = parts.find(({ name }) => name === '');
  const named = parts.filter(({ name }) => name !== '');
  const whole = named.length === 0 ? rest : undefined;
  const given = named.filter(({ value }) => value !== undefined);
  const fields = Object.fromEntries(given.map(({ name, value }) => [name, value]));
  const body = whole ? whole.value : { ...(isRecord(rest?.value) && rest.value), ...fields };
  const schema = whole?.schema ?? {
    properties: Object.fromEntries(named.map((part) => [part.name, part.schema])),
    additionalProperties: rest?.schema.additionalProperties,
    required: named.flatMap((part) => (input.required?.includes(part.argument) ? part.name : [])),
  };
  const toArguments = (changed: unknown): Values => {
    if (whole) return { ...values, [whole.argument]: changed };
    const [others, result] = [{ ...(changed as Values) }, { ...values }];
    for (const { argument, name } of named) {
      delete result[argument];
      if (others[name] !== undefined) result[argument] = others[name];
      delete others[name];
    }
    return rest && Object.keys(others).length > 0 ? { ...result, [rest.argument]: others } : result;
  };
  const kind = classifyWrite(capability, body);
  const shape = new Shape(kind === 'steps' ? {} : schema, definitions, edit?.replyFields);
  return { kind, body, shape, mergedLists: edit?.mergedLists, toArguments };
}
