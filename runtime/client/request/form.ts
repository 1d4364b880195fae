// Bodies made of named fields: URL-encoded forms, and multipart (RFC 7578).

import { utf8Bytes } from '../../core/bytes.js';
import { isRecord } from '../../core/json.js';
import { chooseType, isJsonType } from '../media-type.js';
import { type Field, refuse } from './field.js';
import { chooseFileType, isFile, readFileBytes } from './file.js';
import { joinPieces, type Piece } from './streamed.js';
import {
  chooseEncoder,
  type Encode,
  isContainer,
  isWritten,
  type Pair,
  toText,
  verbatim,
  writePairs,
} from './styles.js';

export interface Part {
  /** Where it came from. */
  field: Field;
  name: string;
  content: string | Piece;
  /** A text's bytes, if they are not UTF-8. */
  bytes?: Uint8Array;
  filename?: string;
  contentType: string;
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

/** OpenAPI: a field with none of these is written by its content type, so an object is JSON. */
const hasStyle = ({ style, explode, allowReserved }: Field): boolean =>
  (style ?? explode ?? allowReserved) !== undefined;

/** Each item of a list is a field of its own, unless the field is declared to be JSON. */
function listValues(field: Field): unknown[] {
  const { value, contentType = '' } = field;
  const items = Array.isArray(value) ? value : [value];
  if (isRecord(value) || (isJsonType(contentType) && !items.some(isFile))) return [value];
  return isWritten(field, value)
    ? items.filter((item) => isRecord(item) || isWritten(field, item))
    : [];
}

const writeStyledPairs = (field: Field, encode: Encode): Pair[] =>
  writePairs({ ...field, contentType: undefined }, encode);

export function writeFormPairs(field: Field): Pair[] {
  const encode = chooseEncoder(field);
  return hasStyle(field)
    ? writeStyledPairs(field, encode)
    : listValues(field).map((value) => [field.name, encode(toText(value))]);
}

export function writePart(field: Field, value: unknown): Part {
  const { name } = field;
  if (!isFile(value)) {
    const contentType = chooseType(field.contentType, isContainer(value) ? 'application/json' : '');
    return { field, name, content: toText(value), contentType };
  }
  // Servers take a part with no file name for text.
  const filename = value.filename || name;
  const contentType = chooseFileType(field, value, field.contentType);
  return { field, name, content: readFileBytes(field, value), filename, contentType };
}

export function writeParts(field: Field): Part[] {
  if (!hasStyle(field) || [field.value].flat().some(isFile))
    return listValues(field).map((value) => writePart(field, value));
  return writeStyledPairs(field, verbatim).map(([name, content]) => ({
    field,
    name,
    content,
    contentType: '',
  }));
}

/** As browsers do, and a backslash too, which parsers read as an escape. */
const quote = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;

function writeHead({ name, filename, contentType }: Part): string {
  const disposition = [
    name ? `form-data; name=${quote(name)}` : filename && 'attachment',
    filename && `filename=${quote(filename)}`,
  ].filter(Boolean);
  return [
    disposition.length > 0 ? `Content-Disposition: ${disposition.join('; ')}\r\n` : '',
    contentType ? `Content-Type: ${contentType}\r\n` : '',
  ].join('');
}

/** `encode` writes the parts' names. */
export function joinParts(parts: Part[], boundary: string, encode = utf8Bytes): Piece {
  const pieces = parts.flatMap((part) => [
    encode(`--${boundary}\r\n${writeHead(part)}\r\n`),
    typeof part.content === 'string' ? (part.bytes ?? utf8Bytes(part.content)) : part.content,
    encode('\r\n'),
  ]);
  return joinPieces([...pieces, encode(`--${boundary}--\r\n`)]);
}
