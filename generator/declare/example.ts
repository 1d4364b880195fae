// The arguments of a sample call, for help and for the docs page.
import type { Capability, JsonSchema } from '../../runtime/core/declarations.js';
import { stringifyJson } from '../../runtime/core/json.js';
import { argumentToFlag } from '../../runtime/core/names.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { type Definitions, listAlternatives, listTypes } from '../../runtime/core/schema/walk.js';

const DEEPEST = 6;
const MAX_EXAMPLE_LENGTH = 160;
const MAX_ITEMS = 4;
const BY_FORMAT = new Map([
  ['date', '2030-01-31'],
  ['date-time', '2030-01-31T09:00:00Z'],
  ['time', '09:00:00'],
  ['email', 'name@example.com'],
  ['uri', 'https://example.com'],
  ['url', 'https://example.com'],
  ['uuid', '00000000-0000-4000-8000-000000000000'],
  ['ipv4', '192.0.2.1'],
  ['ipv6', '2001:db8::1'],
]);

/** One schema for a value: of its alternatives, the first that is not null. */
function firstShape(schema: JsonSchema, definitions: Definitions, depth = 0): JsonSchema {
  const flat = flatten(schema, definitions);
  const alternative = listAlternatives(flat).find((branch) => branch.type !== 'null');
  if (!alternative || depth >= DEEPEST) return flat;
  const { anyOf, oneOf, ...own } = flat;
  return flatten({ allOf: [own, firstShape(alternative, definitions, depth + 1)] }, definitions);
}

/**
 * What the schema's author offers, unless it is too long to read or of the wrong type, as published
 * examples often are.
 */
function offeredValue(flat: JsonSchema, types: Set<string>): unknown {
  if ('const' in flat) return flat.const;
  const offered = [
    ...(Array.isArray(flat.examples) ? flat.examples : []),
    flat.example,
    flat.default,
    ...(flat.enum ?? []),
  ];
  const fitsType = (value: unknown): boolean =>
    Array.isArray(value)
      ? types.has('array') && value.length > 0
      : types.has(typeof value) || (types.has('integer') && Number.isSafeInteger(value));
  return offered
    .filter((value) => (value ?? '') !== '' && typeof value !== 'bigint')
    .filter(
      (value) => (flat.enum?.includes(value) ?? true) && (types.size === 0 || fitsType(value)),
    )
    .find((value) => stringifyJson(value).length <= MAX_EXAMPLE_LENGTH);
}

/** 1, or the nearest number within the bounds. */
function sampleNumber({ minimum, maximum, exclusiveMinimum }: JsonSchema): number {
  const least = typeof exclusiveMinimum === 'number' ? exclusiveMinimum + 1 : minimum;
  const most = typeof maximum === 'number' ? maximum : Number.MAX_SAFE_INTEGER;
  return Math.min(typeof least === 'number' ? Math.max(least, 1) : 1, most);
}

function sampleText({ format = '', minLength, maxLength }: JsonSchema, name: string): string {
  const placeholder = argumentToFlag(name).replaceAll('-', '_').toUpperCase();
  const padded = placeholder.padEnd(Math.min(Number(minLength ?? 0), MAX_EXAMPLE_LENGTH), 'X');
  return (
    BY_FORMAT.get(format) ?? padded.slice(0, typeof maxLength === 'number' ? maxLength : undefined)
  );
}

function sampleValue(
  schema: JsonSchema,
  name: string,
  definitions: Definitions,
  depth: number,
): unknown {
  const flat = firstShape(schema, definitions);
  if (flat['x-file']) return { base64: 'aGVsbG8=', filename: 'file.txt' };
  const types = listTypes(flat, definitions);
  const offered = offeredValue(flat, types);
  if (offered !== undefined) return offered;
  const type = [...types].find((candidate) => candidate !== 'null');
  if (type === 'boolean') return true;
  if (type === 'integer' || type === 'number') return sampleNumber(flat);
  if (type !== 'array' && type !== 'object') return sampleText(flat, name);
  if (depth >= DEEPEST) return type === 'array' ? [] : {};
  if (type === 'array') {
    const length = Math.min(Math.max(Number(flat.minItems ?? 1), 1), MAX_ITEMS);
    return Array.from({ length }, (_, index) =>
      sampleValue(flat.prefixItems?.[index] ?? flat.items ?? {}, name, definitions, depth + 1),
    );
  }
  const { properties = {}, required = [] } = flat;
  // An empty object would teach nothing, so one with no required property shows its first.
  const shown = required.length > 0 || depth > 1 ? required : Object.keys(properties).slice(0, 1);
  return Object.fromEntries(
    shown.map((key) => [key, sampleValue(properties[key] ?? {}, key, definitions, depth + 1)]),
  );
}

/**
 * The positional and required arguments, and those for which a manifest gives an example (documents
 * give one for nearly all). Text that the user must supply is its name in capitals.
 */
export function exampleArguments(
  { input, applyDefaults: isHandWritten }: Capability,
  positional: string[],
  definitions: Definitions,
): Record<string, unknown> {
  const { properties = {}, required = [] } = input;
  const hasExample = (name: string): boolean =>
    isHandWritten === true && 'examples' in flatten(properties[name] ?? {}, definitions);
  const names = new Set([
    ...positional,
    ...required,
    ...Object.keys(properties).filter(hasExample),
  ]);
  return Object.fromEntries(
    [...names].map((name) => [name, sampleValue(properties[name] ?? {}, name, definitions, 0)]),
  );
}
