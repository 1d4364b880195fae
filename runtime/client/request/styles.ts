// OpenAPI's parameter styles, which follow RFC 6570.
import { isRecord, stringifyJson } from '../../core/json.js';
import { FORM_TYPE, isJsonType, readEssence } from '../media-type.js';
import { type Field, refuse } from './field.js';
import { encodeOnly, percentEncode } from './percent.js';

export type Encode = (text: string) => string;
/** A name as it was given, and its encoded value. */
export type Pair = [name: string, value: string];

export const verbatim: Encode = (text) => text;

const DELIMITERS: Record<string, string> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

// Even with allowReserved, a value must not end its own pair or segment, and a plus must not turn
// into a space.
const reservedInQuery = encodeOnly(/[^\w.~:/?@!$'()*,;=%-]/);
const reservedInPath = encodeOnly(/[^\w.~:@!$&'()*+,;=%-]/);

export function chooseEncoder({ in: location, allowReserved }: Field): Encode {
  if (!allowReserved || location === 'cookie') return percentEncode;
  return location === 'path' ? reservedInPath : reservedInQuery;
}

export const isContainer = (value: unknown): value is object =>
  Array.isArray(value) || isRecord(value);

/** Swagger can nest lists, each level with a delimiter of its own. */
export function joinItems(value: unknown, [delimiter, ...deeper]: string[]): unknown {
  if (delimiter === undefined || !Array.isArray(value)) return value;
  return value.map((item) => {
    const inner = joinItems(item, deeper);
    return Array.isArray(inner) ? inner.map(toText).join(delimiter) : inner;
  });
}

/** No style says how to nest, so what is nested goes as JSON. */
export function toText(value: unknown): string {
  return isContainer(value) ? stringifyJson(value) : String(value);
}

export function writeContent({ contentType = '', ...field }: Field): string {
  const isForm = readEssence(contentType) === FORM_TYPE && isRecord(field.value);
  if (isForm) return writePairs(field, percentEncode).map(joinPair).join('&');
  return isJsonType(contentType) ? stringifyJson(field.value) : toText(field.value);
}

/** RFC 6570 writes nothing for null, an empty list or an empty object. */
export function isWritten(field: Field, value: unknown): boolean {
  const empty =
    value === null ||
    value === undefined ||
    (isContainer(value) && Object.keys(value).length === 0);
  if (empty && field.mustArrive) {
    const holds = value === field.value ? 'is' : 'holds';
    refuse(
      field,
      `${holds} ${stringifyJson(value)}, which would vanish from the request and could widen it. Give a value, or leave it out.`,
    );
  }
  return !empty;
}

const listItems = (field: Field, list: unknown[]): unknown[] =>
  list.filter((item) => isWritten(field, item));
const listEntries = (field: Field, record: object): [string, unknown][] =>
  Object.entries(record).filter(([, item]) => isWritten(field, item));

/**
 * A value's encoded pieces: one for a scalar, the items of a list, or the keys and values of an
 * object.
 */
function writePieces(field: Field, encode: Encode, explode: boolean): string[] {
  const { value } = field;
  if (field.contentType) return [encode(writeContent(field))];
  if (!isWritten(field, value)) return [];
  if (Array.isArray(value)) return listItems(field, value).map((item) => encode(toText(item)));
  if (!isRecord(value)) return [encode(String(value))];
  const pairs = listEntries(field, value).map((entry) => entry.map((each) => encode(toText(each))));
  return explode ? pairs.map((pair) => pair.join('=')) : pairs.flat();
}

/** The simple, label and matrix styles, for paths and headers. */
export function expand(field: Field, encode: Encode): string | undefined {
  const { style = 'simple', explode = false } = field;
  const pieces = writePieces(field, encode, explode);
  if (pieces.length === 0) return undefined;
  if (style === 'label') return `.${pieces.join(explode ? '.' : ',')}`;
  if (style !== 'matrix') return pieces.join(getDelimiter(field, encode));
  if (explode && isRecord(field.value)) return `;${pieces.join(';')}`;
  return (explode ? pieces : [pieces.join(',')])
    .map((piece) => `;${percentEncode(field.name)}${piece && '='}${piece}`)
    .join('');
}

function getDelimiter({ style = 'form' }: Field, encode: Encode): string {
  const delimiter = DELIMITERS[style];
  return delimiter ? encode(delimiter) : ',';
}

/** Lists take indexes, because `items[][price]` cannot say where one object ends. */
function writeBracketed(field: Field, name: string, value: unknown, encode: Encode): Pair[] {
  if (!isContainer(value)) return [[name, encode(String(value))]];
  const entries = Array.isArray(value)
    ? [...listItems(field, value).entries()]
    : listEntries(field, value);
  return entries.flatMap(([key, item]) =>
    writeBracketed(field, `${name.replace(/\[\]$/, '')}[${key}]`, item, encode),
  );
}

function writeExploded(field: Field, name: string, value: unknown, encode: Encode): Pair[] {
  if (!Array.isArray(value)) return writeBracketed(field, name, value, encode);
  return listItems(field, value).map((item) => [name, encode(toText(item))]);
}

/** The styles that write `name=value`, for queries, cookies and forms. */
export function writePairs(field: Field, encode: Encode): Pair[] {
  const { name, value, style = 'form', explode = style === 'form' || style === 'cookie' } = field;
  if (!field.contentType && isContainer(value) && isWritten(field, value)) {
    if (style === 'deepObject') return writeBracketed(field, name, value, encode);
    if (explode) {
      const entries = listEntries(field, isRecord(value) ? value : { [name]: value });
      return entries.flatMap(([key, item]) => writeExploded(field, key, item, encode));
    }
  }
  const pieces = writePieces(field, encode, false);
  return pieces.length === 0 ? [] : [[name, pieces.join(getDelimiter(field, encode))]];
}

export const joinPair = ([name, value]: Pair): string => `${percentEncode(name)}=${value}`;
