// Where a session's CSRF token is found, and where it is sent.

import { type Field, getHeader, percentDecode, type Reply } from '../../runtime/client/index.js';
import type { Csrf, Endpoint } from '../../runtime/core/index.js';
import type { Cookies } from './cookies.js';

/** A reply, with its body as text and a way to evaluate JMESPath over it. */
export interface ReadReply {
  reply: Reply;
  text(): string;
  search(expression: string): unknown;
}

const TAG = /<(?:input|meta)\s[^<>]*>/gi;
const ATTRIBUTE = /\s([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/g;
const NAMED_ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"' };

const unescapeHtml = (text: string): string =>
  text.replace(/&(?:#(x[\da-f]{1,4}|\d{1,4})|(amp|lt|gt|quot));/gi, (_, code, name) =>
    code ? String.fromCharCode(Number(`0${code}`)) : (NAMED_ENTITIES[name.toLowerCase()] ?? ''),
  );

/** The value of the `input`, or the content of the `meta`, that has this name. */
function findInHtml(html: string, name: string): string | undefined {
  for (const [tag] of html.matchAll(TAG)) {
    const attributes = new Map(
      [...tag.matchAll(ATTRIBUTE)].map(([, key = '', ...values]) => [
        key.toLowerCase(),
        values.join(''),
      ]),
    );
    const value = attributes.get('value') ?? attributes.get('content');
    if (attributes.get('name') === name && value) return unescapeHtml(value);
  }
  return undefined;
}

export function findCsrfToken(
  { from, name }: Csrf,
  { reply, text, search }: ReadReply,
  cookies: Cookies,
): string | undefined {
  // Laravel and Angular percent-encode the cookie, and want the plain token back.
  if (from === 'cookie') return percentDecode(cookies.get(name) ?? '') || undefined;
  if (from === 'html') return findInHtml(text(), name);
  const found = from === 'header' ? getHeader(reply, name.toLowerCase()) : search(name);
  return typeof found === 'string' && found ? found : undefined;
}

export function writeCsrfFields(
  { header, field }: Csrf,
  value: string,
  { body }: Endpoint,
): Field[] {
  const shared = { value, source: 'The CSRF token', pinned: true };
  const hasFields = ['json', 'form', 'multipart'].includes(body?.encoding ?? '');
  return [
    ...(header ? [{ ...shared, in: 'header' as const, name: header }] : []),
    ...(field && hasFields ? [{ ...shared, in: 'body' as const, name: field }] : []),
  ];
}
