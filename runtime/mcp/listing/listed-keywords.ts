// The keywords of a listed schema that hold no further schema, in the forms that every client
// takes.
import { utf8Length } from '../../core/bytes.js';
import type { JsonSchema } from '../../core/declarations.js';
import { type Definitions, findChoices, listTypes } from '../../core/schema/walk.js';
import { shorten } from '../../core/text.js';

/**
 * How many characters a description may have, and how many bytes an enum, a pattern or the
 * examples.
 */
export interface Fullness {
  description: number;
  values: number;
}

export const WHOLE: Fullness = {
  description: Number.POSITIVE_INFINITY,
  values: Number.POSITIVE_INFINITY,
};
export const FULL: Fullness = { description: 1500, values: 2500 };
export const BRIEF: Fullness = { description: 120, values: 250 };

const SAMPLE_CHOICES = 5;
const KEPT = [
  ...[
    'format',
    'minLength',
    'maxLength',
    'minItems',
    'maxItems',
    'uniqueItems',
    'minProperties',
    'maxProperties',
  ],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'deprecated'],
];

export const countBytes = (value: unknown): number => utf8Length(JSON.stringify(value));

export function addToDescription(listed: JsonSchema, sentence: string): void {
  listed.description = `${listed.description?.trimEnd() ?? ''} ${sentence}`.trimStart();
}

/** The least that can be said of a schema. */
export function typeOnly(schema: JsonSchema, definitions: Definitions): JsonSchema {
  const types = [...listTypes(schema, definitions)];
  return {
    ...(types.length > 0 && { type: types.length === 1 ? types[0] : types }),
    ...(types.includes('array') && { items: {} }),
  };
}

/** Clients compile patterns with the u flag, and some give up on the whole tool if one fails. */
function isPortable(pattern: unknown): boolean {
  try {
    return typeof pattern === 'string' && new RegExp(pattern, 'u').unicode;
  } catch {
    return false;
  }
}

export function ownKeywords(schema: JsonSchema, fullness: Fullness): JsonSchema {
  const type =
    schema.type ??
    (schema.properties ? 'object' : schema.items || schema.prefixItems ? 'array' : undefined);
  const listed: JsonSchema = type ? { type } : {};
  const fits = (value: unknown): boolean =>
    value !== undefined && (fullness === WHOLE || countBytes(value) <= fullness.values);
  if (schema.title && (fullness !== BRIEF || !schema.description))
    listed.title = shorten(schema.title, BRIEF.description);
  if (schema.description) listed.description = shorten(schema.description, fullness.description);
  // A bound past 2^53 would be shown rounded.
  for (const keyword of KEPT)
    if (keyword in schema && !(Math.abs(Number(schema[keyword])) >= 2 ** 53))
      listed[keyword] = schema[keyword];
  if (fits(schema.pattern) && isPortable(schema.pattern)) listed.pattern = schema.pattern;
  if (fits(schema.default)) listed.default = schema.default;
  if (fullness !== BRIEF && fits(schema.examples)) listed.examples = schema.examples;

  const choices = findChoices(schema);
  if (fits(choices)) listed.enum = choices;
  else if (choices) {
    addToDescription(listed, `One of ${choices.length} fixed values.`);
    if (fits(choices.slice(0, SAMPLE_CHOICES))) listed.examples = choices.slice(0, SAMPLE_CHOICES);
  }
  const mayBeLong =
    /^u?int64$/.test(schema.format ?? '') && !choices && !Number.isSafeInteger(schema.maximum);
  if (!mayBeLong) return listed;
  const types = [type ?? []].flat();
  const takesDigits = types.includes('integer') && !types.includes('string');
  return takesDigits ? { ...listed, type: [...types, 'string'], pattern: '^-?[0-9]+$' } : listed;
}
