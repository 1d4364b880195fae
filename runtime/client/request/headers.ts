// A request's headers and cookies.
import type { HeaderMap } from '../../core/connections.js';
import { HEADER_NAME } from '../../core/http-syntax.js';
import { escapeUnit } from '../../core/text.js';
import { isJsonType } from '../media-type.js';
import { type Field, guardName, refuse } from './field.js';
import { percentEncode } from './percent.js';
import { expand, joinPair, verbatim, writePairs } from './styles.js';

/** These frame the message, so only the connection may write them. */
const FRAMING = /^(?:content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/;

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
const readCookieName = (cookie: string): string => cookie.split('=', 1)[0] ?? '';

function addCookies(headers: HeaderMap, fields: Field[]): void {
  const written = fields.map((field) => ({ field, cookies: writeCookies(field) }));
  const reserved = written.flatMap(({ field, cookies }) =>
    field.pinned ? cookies.map(readCookieName) : [],
  );
  for (const { field, cookies } of written)
    for (const cookie of cookies) guardName(field, readCookieName(cookie), reserved);
  const all = written.flatMap(({ cookies }) => cookies);
  if (all.length > 0) setHeader(headers, 'Cookie', all.join('; '));
}

/** Writes the fields over the defaults that `headers` holds. */
export function addHeaders(headers: HeaderMap, fields: Field[]): void {
  const own = fields.filter((field) => field.in === 'header' && !isCookie(field));
  const reserved = own.filter(({ pinned }) => pinned).map(({ name }) => name);
  for (const field of own) {
    const name = field.name.toLowerCase();
    // A shared front end routes by Host, so a caller could send the credential to another site.
    if (FRAMING.test(name) || (!field.pinned && name === 'host')) continue;
    if (!HEADER_NAME.test(field.name))
      refuse(
        field,
        `goes in the header ${JSON.stringify(field.name)}, which is not a name that a header may have.`,
      );
    guardName(field, field.name, reserved);
    const text = expand(
      field,
      field.contentType && isJsonType(field.contentType) ? escapeInJson : verbatim,
    );
    if (text !== undefined) setHeader(headers, field.name, checkText(field, text));
  }
  if (fields.some(isCookie)) addCookies(headers, fields.filter(isCookie));
}
