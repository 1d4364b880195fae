// Bodies made of named fields: URL-encoded forms, and multipart (RFC 7578).
import { isRecord } from '../../core/json.js';
import { charsetOf, concreteType, isJsonType } from '../media-type.js';
import {
  assertFits,
  type Charset,
  type Charsets,
  chooseCharset,
  encodeText,
  labelled,
} from './charset.js';
import { type Field, guardName, refuse } from './field.js';
import { bytesOf, contentTypeOf, isFile } from './file.js';
import { joinPieces, type Piece } from './streamed.js';
import {
  type Encode,
  encoderOf,
  isContainer,
  isWritten,
  joinPair,
  type Pair,
  pairsOf,
  textOf,
  verbatim,
} from './styles.js';

export interface Part {
  name: string;
  content: string | Piece;
  filename?: string;
  contentType?: string;
  charset?: Charset;
}

/** `charset` is the whole body's, which a part's own media type may replace. */
export interface PartEncoding {
  charsets: Charsets | undefined;
  charset: Charset | undefined;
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

/**
 * OpenAPI: a field with none of these is written by its content type, which makes an object JSON.
 */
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

function partOf(field: Field, value: unknown, encoding: PartEncoding): Part {
  const { name } = field;
  // Servers take a part with no file name for text.
  if (isFile(value))
    return {
      name,
      content: bytesOf(field, value),
      filename: value.filename || name,
      contentType: contentTypeOf(field, value, field.contentType),
    };
  const content = textOf(value);
  const type = concreteType(field.contentType, isContainer(value) ? 'application/json' : '');
  const charset = charsetOf(type) ? chooseCharset(encoding.charsets, type) : encoding.charset;
  if (!charset) return { name, content, contentType: type };
  assertFits([{ ...field, value }], charset);
  const contentType = labelled(type || 'text/plain', content, charset);
  return { name, content, charset, contentType: contentType === 'text/plain' ? type : contentType };
}

function partsOfField(field: Field, encoding: PartEncoding): Part[] {
  if (hasStyle(field) && ![field.value].flat().some(isFile))
    return styledPairs(field, verbatim).map(([name, text]) =>
      partOf({ ...field, name, contentType: undefined }, text, encoding),
    );
  return valuesOf(field).map((value) => partOf(field, value, encoding));
}

export function namedParts(fields: Field[], reserved: string[], encoding: PartEncoding): Part[] {
  return fields.flatMap((field) => {
    const parts = partsOfField(field, encoding);
    for (const { name } of parts) guardName(field, name, reserved);
    return parts;
  });
}

/** A list whose items are parts that their order tells apart, as in multipart/mixed. */
export function orderedParts(field: Field, types: string[], encoding: PartEncoding): Part[] {
  return (field.value as unknown[]).map((item, index) =>
    partOf({ ...field, contentType: types[index] || field.contentType }, item, encoding),
  );
}

/** As browsers do, and a backslash too, which parsers read as an escape. */
const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;

function headOf({ name, filename, contentType }: Part): string {
  const disposition = [
    name ? `form-data; name=${quoted(name)}` : filename && 'attachment',
    filename && `filename=${quoted(filename)}`,
  ].filter(Boolean);
  return [
    disposition.length > 0 ? `Content-Disposition: ${disposition.join('; ')}\r\n` : '',
    contentType ? `Content-Type: ${contentType}\r\n` : '',
  ].join('');
}

/** `charset` is that of the parts' names. */
export function encodeParts(parts: Part[], boundary: string, charset?: Charset): Piece {
  const chunks = parts.flatMap((part) => [
    encodeText(`--${boundary}\r\n${headOf(part)}\r\n`, charset),
    typeof part.content === 'string' ? encodeText(part.content, part.charset) : part.content,
    encodeText('\r\n'),
  ]);
  return joinPieces([...chunks, encodeText(`--${boundary}--\r\n`)]);
}
