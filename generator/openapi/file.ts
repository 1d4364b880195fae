// Where a body can carry bytes, a binary string becomes the object that stands for a file.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { type Definitions, FILE_SCHEMA, mapChildren } from '../../runtime/core/schema/walk.js';
import { encodingOf } from './media-type.js';

const MAX_NESTING = 4;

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
      encodingOf(contentMediaType) !== 'json'
    );
  return [type].flat().includes('string') && (encodingOf(contentMediaType) ?? 'bytes') === 'bytes';
}

/** `schema` with files for its binaries, looking `levels` of properties down. With none, it is the very same object. */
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
