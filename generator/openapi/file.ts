// Where a body can carry bytes, a binary string becomes the object that stands for a file.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { type Definitions, FILE_SCHEMA, mapChildren } from '../../runtime/core/schema/walk.js';
import { findEncoding } from './media-type.js';

const MAX_NESTING = 4;
const ANNOTATIONS = ['title', 'description', 'deprecated', 'writeOnly'];
const NAMES_AN_ADDRESS = /ur[li]|link|href|site|page|callback|hook|endpoint|redirect|address/i;
const OTHER_PARTS: JsonSchema[] = [
  { type: ['string', 'number', 'boolean', 'object', 'null'] },
  { type: 'array', items: {} },
];

/** `partType` is the media type that the Encoding Object gives the value. */
export function isBinary(schema: JsonSchema, partType?: string): boolean {
  const { type, format, contentMediaType = partType, contentEncoding } = schema;
  if (format === 'binary' || contentEncoding === 'binary')
    return !schema.properties && !schema.items;
  if (
    typeof contentMediaType !== 'string' ||
    format === 'byte' ||
    format === 'base64' ||
    contentEncoding
  )
    return false;

  if (type === undefined)
    return (
      !(schema.properties || schema.items || schema.anyOf || schema.oneOf) &&
      findEncoding(contentMediaType) !== 'json'
    );
  return (
    [type].flat().includes('string') && (findEncoding(contentMediaType) ?? 'bytes') === 'bytes'
  );
}

/** A schema that says nothing of its value. Since 3.1, that is how a part says that it is bytes. */
const isUntyped = (schema: JsonSchema): boolean =>
  Object.keys(schema).every((keyword) => ANNOTATIONS.includes(keyword));

/** Django REST framework describes an upload as the address that it is read back as. */
const isUploadAddress = ({ format, maxLength, pattern }: JsonSchema, name: string): boolean =>
  format === 'uri' && maxLength === undefined && !pattern && !NAMES_AN_ADDRESS.test(name);

/**
 * The schema of a multipart field that may well be a file without saying so, widened to take one.
 * For any other field, it is the very same object.
 */
export function orFile(
  schema: JsonSchema,
  find: Definitions,
  field: { name: string; untypedIsBytes: boolean },
): JsonSchema {
  const flat = flatten(schema, find);
  const isList = flat.type === 'array';
  const value = isList ? flatten(flat.items ?? {}, find) : flat;
  const isOpen = field.untypedIsBytes && isUntyped(value);
  if (!isOpen && !isUploadAddress(value, field.name)) return schema;
  const { description, ...rest } = value;
  const others = isOpen ? OTHER_PARTS : [rest];
  const widened = { ...(description && { description }), anyOf: [FILE_SCHEMA, ...others] };
  return isList ? { ...flat, items: widened } : widened;
}

/**
 * `schema` with files for its binaries, looking `levels` of properties down. With none, it is the
 * very same object.
 */
export function withFiles(
  schema: JsonSchema,
  find: Definitions,
  levels: number,
  partType?: string,
  nesting = 0,
): JsonSchema {
  const flat = flatten(schema, find);
  if (isBinary(flat, partType))
    return { ...FILE_SCHEMA, ...(flat.description && { description: flat.description }) };
  let changed = false;
  const copy = mapChildren(flat, (child, keyword) => {
    const isField = keyword === 'properties' || keyword === 'additionalProperties';
    if (nesting > MAX_NESTING || (isField && levels === 0)) return child;
    const replaced = withFiles(child, find, isField ? levels - 1 : levels, partType, nesting + 1);
    changed ||= replaced !== child;
    return replaced;
  });
  const { examples, default: fallback, ...kept } = copy;
  return changed ? kept : schema;
}
