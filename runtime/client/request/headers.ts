// A request's headers and cookies.
import type { HeaderMap } from '../../core/connections.js';
import { HEADER_NAME } from '../../core/http-syntax.js';
import { escapeUnit } from '../../core/text.js';
import { isJsonType } from '../media-type.js';
import { type Field, refuse, writeNamed } from './field.js';
import { percentEncode } from './percent.js';
import { expand, joinPair, type Pair, verbatim, writePairs } from './styles.js';

/** These frame the message, so only the connection may write them. */
const FRAMING = /^(?:content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;

function checkText(field: Field, text: string): string {
  if (!/[^\t\x20-\x7e\xa0-\xff]/.test(text)) return text;
  if (/[\r\n]/.test(text))
    refuse(field, 'holds a line break, which a header cannot carry. Remove it.');
  refuse(
    field,
    'holds a character that a header cannot carry. Use printable Latin-1, or the encoding that the API asks for.',
  );
}

const escapeInJson = (text: string): string => text.replace(/[\x7f-\uffff]/g, escapeUnit);

function writeCookies(field: Field): string[] {
  if (field.in === 'header') return checkText(field, String(field.value)).split(/;\s*/);
  if (field.style !== 'cookie') return writePairs(field, percentEncode).map(joinPair);
  return writePairs(field, verbatim).map(([name, value]) => {
    if (/[;=]/.test(name) || value.includes(';'))
      refuse(field, 'holds a semicolon, which would start another cookie. Percent-encode it.');
    return checkText(field, `${name}=${value}`);
  });
}

export function setHeader(headers: HeaderMap, name: string, value: string): void {
  headers.set(name.toLowerCase(), [name, value]);
}

const isCookie = (field: Field): boolean =>
  field.in === 'cookie' || (field.in === 'header' && field.name.toLowerCase() === 'cookie');

const nameCookies = (field: Field): Pair[] =>
  writeCookies(field).map((cookie) => [cookie.split('=', 1)[0] ?? '', cookie]);

function writeHeader(field: Field): Pair[] {
  const { name, pinned, contentType } = field;
  // A shared front end routes by Host, so a caller could send the credential to another site.
  if (FRAMING.test(name) || (!pinned && name.toLowerCase() === 'host')) return [];
  if (!HEADER_NAME.test(name))
    refuse(
      field,
      `goes in the header ${JSON.stringify(name)}, which is not a name that a header may have.`,
    );
  const text = expand(field, contentType && isJsonType(contentType) ? escapeInJson : verbatim);
  return text === undefined ? [] : [[name, checkText(field, text)]];
}

/** Writes the fields over the defaults that `headers` holds. */
export function addHeaders(headers: HeaderMap, fields: Field[]): void {
  const own = fields.filter((field) => field.in === 'header' && !isCookie(field));
  for (const [name, value] of writeNamed(own, writeHeader)) setHeader(headers, name, value);
  const cookies = writeNamed(fields.filter(isCookie), nameCookies).map(([, cookie]) => cookie);
  if (cookies.length > 0) setHeader(headers, 'Cookie', cookies.join('; '));
}
