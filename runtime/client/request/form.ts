// Bodies made of named fields: URL-encoded forms, and multipart (RFC 7578).
import { concatBytes, utf8Bytes } from '../../core/bytes.js';
import { isRecord } from '../../core/json.js';
import { concreteType, isJsonType } from '../media-type.js';
import { type Field, guardName, refuse } from './field.js';
import { bytesOf, contentTypeOf, isFile } from './file.js';
import {
  type Encode,
  encoderOf,
  isWritten,
  joinPair,
  type Pair,
  pairsOf,
  textOf,
  verbatim,
} from './styles.js';

export interface Part {
  name: string;
  content: string | Uint8Array;
  filename?: string;
  contentType?: string;
}

/** A whole body's properties, each as a field of its own. */
export function spread(field: Field): Field[] {
  if (!isRecord(field.value))
    refuse(field, 'must be an object, since its properties are sent as fields.');
  return Object.entries(field.value).map(([name, value]) => ({
    ...field,
    name,
    value,
    contentType: undefined,
  }));
}

/** OpenAPI: a field with none of these is written by its content type, which makes an object JSON. */
const hasStyle = ({ style, explode, allowReserved }: Field): boolean =>
  (style ?? explode ?? allowReserved) !== undefined;

/** Each item of a list is a field of its own, unless the field is declared to be JSON. */
function valuesOf(field: Field): unknown[] {
  const { value, contentType = '' } = field;
  if (
    Array.isArray(value)
      ? isJsonType(contentType) && !value.some(isFile)
      : isRecord(value) || isJsonType(contentType)
  )
    return [value];
  if (!isWritten(field, value)) return [];
  return Array.isArray(value)
    ? value.filter((item) => isRecord(item) || isWritten(field, item))
    : [value];
}

const styledPairs = (field: Field, encode: Encode): Pair[] =>
  pairsOf({ ...field, contentType: undefined }, encode);

export function formPairsOf(field: Field): Pair[] {
  const encode = encoderOf(field);
  return hasStyle(field)
    ? styledPairs(field, encode)
    : valuesOf(field).map((value) => [field.name, encode(textOf(value))]);
}

export function encodeForm(fields: Field[], reserved: string[]): string {
  return fields
    .flatMap((field) => {
      const pairs = formPairsOf(field);
      for (const [name] of pairs) guardName(field, name, reserved);
      return pairs.map(joinPair);
    })
    .join('&');
}

function partsOfField(field: Field): Part[] {
  const { name } = field;
  if (hasStyle(field) && ![field.value].flat().some(isFile)) {
    return styledPairs(field, verbatim).map(([key, content]) => ({ name: key, content }));
  }
  return valuesOf(field).map((value) => {
    if (!isFile(value)) {
      const contentType = concreteType(
        field.contentType,
        typeof value === 'object' ? 'application/json' : '',
      );
      return { name, content: textOf(value), contentType };
    }
    // Servers take a part with no file name for text.
    return {
      name,
      content: bytesOf(field, value),
      filename: value.filename || name,
      contentType: contentTypeOf(field, value, field.contentType),
    };
  });
}

export function partsOf(fields: Field[], reserved: string[]): Part[] {
  return fields.flatMap((field) => {
    const parts = partsOfField(field);
    for (const { name } of parts) guardName(field, name, reserved);
    return parts;
  });
}

/** As browsers do, and a backslash too, which parsers read as an escape. */
const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;

export function encodeParts(parts: Part[], boundary: string): Uint8Array {
  const chunks = parts.flatMap(({ name, content, filename, contentType }) => [
    `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}${filename ? `; filename=${quoted(filename)}` : ''}\r\n`,
    contentType ? `Content-Type: ${contentType}\r\n\r\n` : '\r\n',
    content,
    '\r\n',
  ]);
  return concatBytes(
    [...chunks, `--${boundary}--\r\n`].map((chunk) =>
      typeof chunk === 'string' ? utf8Bytes(chunk) : chunk,
    ),
  );
}
