// Reduces a schema to a shape: one kind of type at each level, which openapi-typescript prints as
// JSON Schema means it. Given more at once, it joins `properties` and `anyOf` by a union, and drops
// whatever stands beside a `$ref`.
import type { JsonSchema } from '../../../runtime/core/declarations.js';
import { listChildren, referencedName } from '../../../runtime/core/schema/walk.js';
import { commentText } from '../literal.js';

/** How one side of a call sees a schema. */
export interface View {
  /** The shape for a shared definition. `isMerged` says that it is intersected with others. */
  reference(name: string, isMerged: boolean): JsonSchema;
  /** The view inside a property or an item, if it differs. */
  inner?: View;
  /** What an int64 past 2^53 is. */
  bigInteger: 'string' | 'bigint';
  /**
   * A property with a default is always there once `applied`, and need not be given if `filled`.
   */
  defaults?: 'applied' | 'filled';
}

export const UNKNOWN: JsonSchema = {};
const NEVER: JsonSchema = { enum: [] };
const ANY_OBJECT: JsonSchema = { type: 'object', additionalProperties: true };
const EMPTY_OBJECT: JsonSchema = { type: 'object' };
const ANY_ARRAY: JsonSchema = { type: 'array' };
const MAX_COMMENT_LENGTH = 300;

/**
 * openapi-typescript reads a property's name as part of a URL, and fails on one such as "50%". This
 * noncharacter stands in for the sign until the name is printed.
 */
const PERCENT = '\ufdd0';
export const restorePercent = (source: string): string => source.replaceAll('\\uFDD0', '%');
const hidePercent = (name: string): string => name.replaceAll('%', PERCENT);

export const named = (typeName: string): JsonSchema => ({ $ref: `#/${typeName}` });

/** openapi-typescript prints a title as the comment. */
export function commented(
  shape: JsonSchema,
  text: string | undefined,
  deprecated?: unknown,
): JsonSchema {
  if (!text && !deprecated) return shape;
  const short =
    text && text.length > MAX_COMMENT_LENGTH
      ? `${text.slice(0, MAX_COMMENT_LENGTH).replace(/\s+\S*$/, '')}…`
      : text;
  return {
    ...shape,
    title: short && commentText(short),
    deprecated: deprecated === true || undefined,
  };
}

function unite(shapes: JsonSchema[]): JsonSchema {
  if (shapes.includes(UNKNOWN)) return UNKNOWN;
  const members = shapes.filter((shape) => shape !== NEVER);
  return members.length > 1 ? { oneOf: members } : (members[0] ?? NEVER);
}

function intersect(shapes: JsonSchema[]): JsonSchema {
  const known = shapes.filter((shape) => shape !== UNKNOWN);
  const members = known.filter((shape) => ![ANY_OBJECT, EMPTY_OBJECT, ANY_ARRAY].includes(shape));
  return members.length > 1 ? { allOf: members } : (members[0] ?? known[0] ?? UNKNOWN);
}

function objectShape(schema: JsonSchema, view: View): JsonSchema {
  const { properties = {}, additionalProperties, patternProperties } = schema;
  const required = new Set(schema.required);
  const members = new Map<string, JsonSchema>();
  for (const [name, property] of Object.entries(properties)) {
    const shape = toShape(property, view);
    members.set(name, commented(shape, property.description, property.deprecated));
    if (property.default === undefined) continue;
    if (view.defaults === 'applied') required.add(name);
    else if (view.defaults === 'filled') required.delete(name);
  }
  const isClosed = additionalProperties === false && !patternProperties;
  const others = patternProperties
    ? UNKNOWN
    : additionalProperties
      ? toShape(additionalProperties, view)
      : undefined;
  for (const name of required) if (!members.has(name)) members.set(name, others ?? UNKNOWN);
  if (members.size === 0) {
    if (isClosed) return EMPTY_OBJECT;
    return others && others !== UNKNOWN
      ? { type: 'object', additionalProperties: others }
      : ANY_OBJECT;
  }
  // TypeScript applies an index signature to the named properties too, so beside them it must allow
  // anything.
  return {
    type: 'object',
    properties: Object.fromEntries(
      Array.from(members, ([name, shape]) => [hidePercent(name), shape]),
    ),
    required: Array.from(required, hidePercent),
    additionalProperties: others && true,
  };
}

function shapeType(type: string, schema: JsonSchema, view: View): JsonSchema {
  if (type === 'object') return objectShape(schema, view.inner ?? view);
  if (type === 'array') {
    const items = unite(
      [...(schema.prefixItems ?? []), schema.items ?? true].map((item) =>
        toShape(item, view.inner ?? view),
      ),
    );
    return items === UNKNOWN ? ANY_ARRAY : { type, items };
  }
  const isBig = (type === 'integer' || type === 'number') && /^u?int64$/.test(schema.format ?? '');
  return isBig ? { oneOf: [{ type }, named(view.bigInteger)] } : { type };
}

function ownShape(schema: JsonSchema, view: View): JsonSchema {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  // The wrapper keeps an `@enum` tag out of the comment.
  if (values) return { oneOf: [{ enum: values }] };
  const isObject = schema.properties ?? schema.additionalProperties ?? schema.required;
  const types = schema.type ?? (isObject ? 'object' : schema.items ? 'array' : undefined);
  return types ? unite([types].flat().map((type) => shapeType(type, schema, view))) : UNKNOWN;
}

/** The validator applies no default inside an alternative. */
const withoutDefaults = (view: View): View =>
  view.defaults
    ? { ...view, defaults: undefined, inner: view.inner && withoutDefaults(view.inner) }
    : view;

export function toShape(schema: JsonSchema | boolean, view: View, isMerged = false): JsonSchema {
  if (typeof schema === 'boolean') return schema ? UNKNOWN : NEVER;
  const { $ref, allOf = [], anyOf, oneOf } = schema;
  if (!$ref && !anyOf && !oneOf && allOf.length === 0) return ownShape(schema, view);
  const inUnion = withoutDefaults(view);
  return intersect([
    $ref
      ? view.reference(referencedName($ref), isMerged || listChildren(schema).length > 0)
      : UNKNOWN,
    ...allOf.map((part) => toShape(part, view, true)),
    ownShape(schema, view),
    ...[anyOf, oneOf].map((branches) =>
      branches ? unite(branches.map((branch) => toShape(branch, inUnion))) : UNKNOWN,
    ),
  ]);
}
