// What only a multipart body can hold: parts in order, and files beside the fields of another type.
import { chooseType } from '../../runtime/client/media-type.js';
import type { Body, JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import type { Schemas } from './direction.js';
import type { WireInput } from './document.js';
import type { DocumentNode } from './document-node.js';
import { orFile, withFiles } from './file.js';
import type { Media } from './media-type.js';
import type { RequestBody } from './request-body.js';

/** A multipart body that is a list, whose parts are told apart by their order. */
export function readOrderedParts(
  media: Media,
  declared: JsonSchema,
  { read, find }: Schemas<DocumentNode>,
): Pick<WireInput, 'schema' | 'contentType'> & Pick<Body, 'partTypes'> {
  const readType = (encoding: DocumentNode): string =>
    chooseType(encoding.resolved().text('contentType'), '');
  const partTypes = media.holder.at('prefixEncoding').children().map(readType);
  const contentType = readType(media.holder.at('itemEncoding'));
  const part = (schema: JsonSchema, type: string | undefined): JsonSchema =>
    orFile(withFiles(schema, find, 0, type || undefined), find, { name: '', untypedIsBytes: true });
  const { prefixItems, items = {}, ...list } = flatten(declared, find);
  const each = media.holder.at('itemSchema');
  return {
    schema: {
      ...list,
      type: 'array',
      ...(prefixItems && { prefixItems: prefixItems.map((one, at) => part(one, partTypes[at])) }),
      items: part(each.exists ? read(each) : items, contentType),
    },
    ...(contentType && { contentType }),
    ...(partTypes.some(Boolean) && { partTypes }),
  };
}

/** Lets the fields that only multipart can carry be files, where the API takes that too. */
export function withUploads(
  { body, inputs }: RequestBody,
  multipart: Media | undefined,
  { read, find }: Schemas<DocumentNode>,
): RequestBody {
  if (!body || !multipart || !/json|form/.test(body.encoding)) return { body, inputs };
  const { properties = {} } = flatten(read(multipart.schema), find);
  const widened = inputs.map((input) => {
    const { name, schema } = input;
    const part = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!part) return input;
    const file = withFiles(part, find, 0);
    const { description } = schema;
    if (file !== part)
      return { ...input, schema: { ...(description && { description }), anyOf: [file, schema] } };
    const either = orFile(schema, find, { name, untypedIsBytes: false });
    return either === schema ? input : { ...input, schema: either };
  });
  // A file that only the multipart schema has needs an argument of its own.
  const isByField = inputs.some(({ name }) => name !== '');
  for (const [name, part] of isByField ? Object.entries(properties) : []) {
    const file = withFiles(part, find, 0);
    if (file !== part && !inputs.some((input) => input.name === name))
      widened.push({ in: 'body', name, required: false, schema: file });
  }
  return widened.some((input, index) => input !== inputs[index])
    ? { body: { ...body, multipartForFiles: true }, inputs: widened }
    : { body, inputs };
}
