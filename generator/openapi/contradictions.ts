// Schemas that no value fits. The API does take something, so the rule at fault gives way.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { type Definitions, listAlternatives, listTypes } from '../../runtime/core/schema/walk.js';

const BOUNDS = [
  ['minimum', 'maximum'],
  ['exclusiveMinimum', 'maximum'],
  ['minimum', 'exclusiveMaximum'],
  ['exclusiveMinimum', 'exclusiveMaximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
  ['minProperties', 'maxProperties'],
] as const;

const listKinds = (types: Iterable<string>): string[] =>
  [...types].map((type) => (type === 'integer' ? 'number' : type));

const typesIn = ({ type = [] }: JsonSchema): string[] =>
  listKinds(Array.isArray(type) ? type : [type]);

function shareNothing(lists: unknown[][]): boolean {
  const [first, ...others] = lists.filter((list) => list.length > 0);
  return first?.every((item) => others.some((list) => !list.includes(item))) ?? false;
}

/** The pairs of a lower and an upper bound that leave no room between them. */
export function findCrossedBounds(schema: JsonSchema): (readonly [string, string])[] {
  return BOUNDS.filter(([low, high]) => {
    const room = Number(schema[high]) - Number(schema[low]);
    return room < 0 || (room === 0 && `${low}${high}`.includes('exclusive'));
  });
}

/** Whether the parts of an `allOf` cannot all hold, so that they must be merged into one. */
export function partsConflict(parts: JsonSchema[], merged: JsonSchema, find: Definitions): boolean {
  const conflict = (schemas: JsonSchema[]): boolean =>
    shareNothing(schemas.map(typesIn)) ||
    shareNothing(schemas.map((each) => (each.enum ?? []).map((item) => JSON.stringify(item))));
  const declarations = new Map<string, JsonSchema[]>();
  for (const part of parts)
    for (const [name, property] of Object.entries(part.properties ?? {}))
      declarations.set(name, [...(declarations.get(name) ?? []), property]);
  return (
    conflict(parts) ||
    withoutContradictions(merged, find) !== merged ||
    [...declarations.values()].some(
      (each) => each.length > 1 && conflict(each.map((one) => flatten(one, find))),
    )
  );
}

/** Gives `schema` itself if nothing in it has to give way. */
export function withoutContradictions(schema: JsonSchema, find: Definitions): JsonSchema {
  const dropped = findCrossedBounds(schema).flat();
  const own = typesIn(schema);
  const excluded = listAlternatives(schema).map((alternative) => {
    const types = listKinds(listTypes(alternative, find)).filter((type) => type !== 'null');
    return shareNothing([own, types]);
  });
  // Generators write `object` on any schema that they build, also on a union of other types.
  const isFiller = own.includes('object') && Object.keys(schema.properties ?? {}).length === 0;
  if (excluded.includes(true) && (isFiller || !excluded.includes(false))) dropped.push('type');
  const isList =
    schema.type === 'object' && isFiller && schema.items && !schema.additionalProperties;
  if (dropped.length === 0 && !isList) return schema;
  const kept = Object.entries(schema).filter(([keyword]) => !dropped.includes(keyword));
  return { ...Object.fromEntries(kept), ...(isList && { type: ['array', 'object'] }) };
}

/** .NET writes a value of any type as an object that is closed and has no properties. */
export function standsForAnything(schema: JsonSchema, find: Definitions): boolean {
  const flat = flatten(schema, find);
  return (
    flat.additionalProperties === false &&
    typesIn(flat).includes('object') &&
    !(flat.properties ?? flat.patternProperties ?? flat.anyOf ?? flat.oneOf ?? flat.enum)
  );
}
