// What a caller is told of a reply's status and headers.
import { binaryBytes } from '../../core/bytes.js';
import type { Meta } from '../../core/result.js';
import { getHeader, type Reply } from '../transport/reply.js';
import { decode } from './text.js';

/** Where a job or a new thing is, a version for If-Match, totals and cursors. */
const MATTERS =
  /^(?:etag|retry-after|content-range|odata-entityid|azure-asyncoperation|(?:content-|operation-)?location)$|total(?!-?(?:time|duration))|cursor|continuation|next-?(?:page|token|marker)|has-?more|(?:page|result|item|record)s?-count/;
/** These describe the transfer, or sign a client in. */
export const NEVER_SHOWN =
  /^(?:set-cookie2?|(?:proxy-)?authorization|content-(?:type|length|encoding)|transfer-encoding|connection|keep-alive|date|server|vary|access-control-.*)$/;
const MAX_VALUE_LENGTH = 8192;

/** Header bytes arrive as Latin-1, and most servers that go beyond ASCII write UTF-8. */
export function readHeader(reply: Reply, name: string): string {
  const value = getHeader(reply, name) ?? '';
  return /^[\0-\xff]*$/.test(value) ? (decode(binaryBytes(value), 'utf-8') ?? value) : value;
}

/** Every header but the cookies, for a handler. */
export function readHeaders(reply: Reply): Record<string, string> {
  const names = Object.keys(reply.headers).filter((name) => name !== 'set-cookie');
  return Object.fromEntries(names.map((name) => [name, readHeader(reply, name)]));
}

/** Nothing for a plain 200. `declared` names further headers, in lower case. */
export function describeHead(reply: Reply, declared: readonly string[] = []): Meta | undefined {
  let meta: Meta | undefined = reply.status === 200 ? undefined : { status: reply.status };
  for (const name in reply.headers) {
    if (!(MATTERS.test(name) || declared.includes(name)) || NEVER_SHOWN.test(name)) continue;
    const value = readHeader(reply, name);
    meta ??= { status: reply.status };
    if (value.length <= MAX_VALUE_LENGTH) meta.headers = { ...meta.headers, [name]: value };
    else meta.notes = [...(meta.notes ?? []), `The header ${name} is too long to show.`];
  }
  return meta;
}
