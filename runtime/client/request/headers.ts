// A request's headers and cookies.
import { HEADER_NAME } from '../../core/http-syntax.js';
import { escapeUnit } from '../../core/text.js';
import { isJsonType } from '../media-type.js';
import { type Field, guardName, refuse } from './field.js';
import { expand, joinPair, pairsOf, percentEncode, verbatim } from './styles.js';

/** By lower-case name. The declared spelling is what goes out, since some servers depend on it. */
export type HeaderMap = Map<string, [name: string, value: string]>;

/** These frame the message, so only the connection may write them. */
const FRAMING = new Set([
  'content-length',
  'transfer-encoding',
  'connection',
  'keep-alive',
  'upgrade',
  'expect',
]);

function checked(field: Field, text: string): string {
  if (!/[^\t\x20-\x7e\xa0-\xff]/.test(text)) return text;
  if (/[\r\n]/.test(text))
    refuse(field, 'holds a line break, which a header cannot carry. Remove it.');
  refuse(
    field,
    'holds a character that a header cannot carry. Use printable Latin-1, or the encoding that the API asks for.',
  );
}

const escapeInJson = (text: string): string => text.replace(/[\x7f-\uffff]/g, escapeUnit);

function cookiesOf(field: Field): string[] {
  if (field.in === 'header') return checked(field, String(field.value)).split(/;\s*/);
  if (field.style !== 'cookie') return pairsOf(field, percentEncode).map(joinPair);
  return pairsOf(field, verbatim).map(([name, value]) => {
    if (/[;=]/.test(name) || value.includes(';'))
      refuse(field, 'holds a semicolon, which would start another cookie. Percent-encode it.');
    return checked(field, `${name}=${value}`);
  });
}

export function setHeader(headers: HeaderMap, name: string, value: string): void {
  headers.set(name.toLowerCase(), [name, value]);
}

const isCookie = (field: Field): boolean =>
  field.in === 'cookie' || (field.in === 'header' && field.name.toLowerCase() === 'cookie');
const cookieName = (cookie: string): string => cookie.split('=', 1)[0] ?? '';

function addCookies(headers: HeaderMap, fields: Field[]): void {
  const written = fields.map((field) => ({ field, cookies: cookiesOf(field) }));
  const reserved = written.flatMap(({ field, cookies }) =>
    field.pinned ? cookies.map(cookieName) : [],
  );
  for (const { field, cookies } of written)
    for (const cookie of cookies) guardName(field, cookieName(cookie), reserved);
  const all = written.flatMap(({ cookies }) => cookies);
  if (all.length > 0) setHeader(headers, 'Cookie', all.join('; '));
}

/** Writes the fields over the defaults that `headers` holds. */
export function addHeaders(headers: HeaderMap, fields: Field[]): void {
  const own = fields.filter((field) => field.in === 'header' && !isCookie(field));
  const reserved = own.filter(({ pinned }) => pinned).map(({ name }) => name);
  for (const field of own) {
    // A shared front end routes by Host, so a caller who set it could send the credential to
    // another site.
    if (
      FRAMING.has(field.name.toLowerCase()) ||
      (!field.pinned && field.name.toLowerCase() === 'host')
    )
      continue;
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
    if (text !== undefined) setHeader(headers, field.name, checked(field, text));
  }
  if (fields.some(isCookie)) addCookies(headers, fields.filter(isCookie));
}
