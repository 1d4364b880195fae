// A reply as a Result. What the API sent is delivered, even where its label is wrong.
import { isUtf8 } from 'node:buffer';
import { compactJson } from '../../core/json.js';
import { isTooCrowded } from '../../core/json-limits.js';
import type { Result } from '../../core/result.js';
import { BYTES_TYPE, charsetOf, essenceOf, isJsonType } from '../media-type.js';
import { withReplyHead } from '../paging/reply-head.js';
import type { Reply } from '../transport/exchange.js';

const TEXT_TYPE = /^text\/|[/+](?:json|xml|yaml)$/;
const BINARY_TYPE = /^(?:image|audio|video|font)\/|\/(?:octet-stream|pdf)$/;
const BYTE_ORDER_MARKS = Object.entries({
  '\xef\xbb\xbf': 'utf-8',
  '\xff\xfe': 'utf-16le',
  '\xfe\xff': 'utf-16be',
});
const utf8 = new TextDecoder();

function contentTypeOf({ headers }: Reply): string {
  const value = headers['content-type'];
  return (Array.isArray(value) ? value.at(-1) : value) ?? '';
}

/** RFC 7303, 3.2: a byte order mark comes first, then the header, then an XML declaration. */
function declaredCharset(reply: Reply): string | undefined {
  const start = reply.body.toString('latin1', 0, 100);
  const marked = BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark));
  return (
    marked?.[1] ??
    charsetOf(contentTypeOf(reply)) ??
    /^<\?xml[^>]* encoding=["']([\w.-]+)/.exec(start)?.[1]
  );
}

/** Decodes by the declared charset, or else as UTF-8, and drops a byte order mark. */
export function replyText(reply: Reply): string {
  const charset = declaredCharset(reply);
  if (!charset || /^utf-?8$/i.test(charset)) return utf8.decode(reply.body);
  try {
    const decoder = new TextDecoder(charset);
    // Without `stream`, some releases of Node read windows-1252 as Latin-1 and lose the euro sign.
    return decoder.decode(reply.body, { stream: true }) + decoder.decode();
  } catch {
    return utf8.decode(reply.body);
  }
}

function asJson(text: string): Result | undefined {
  if (isTooCrowded(text)) return undefined;
  try {
    return { kind: 'json', text: compactJson(text) };
  } catch {
    return undefined;
  }
}

function resultOfBody(reply: Reply, accept: string): Result {
  const { body } = reply;
  if (body.length === 0) return { kind: 'json', text: 'null' };
  const contentType = contentTypeOf(reply);
  if (isJsonType(contentType)) {
    const text = replyText(reply);
    const result = asJson(text) ?? (body.includes(0) ? undefined : { kind: 'text', text });
    if (result) return result;
  }
  const type = essenceOf(contentType);
  const bytes: Result = { kind: 'bytes', bytes: body, contentType: type || BYTES_TYPE };
  const isLabelledText = TEXT_TYPE.test(type);
  // Text in a charset that nobody declared stays bytes, since guessing would damage it.
  if (!(isLabelledText && declaredCharset(reply)) && (body.includes(0) || !isUtf8(body)))
    return bytes;
  const isLabelledBinary = !isLabelledText && BINARY_TYPE.test(type);
  // A file that happens to hold JSON keeps its own layout.
  const mayBeJson = isLabelledBinary
    ? type === BYTES_TYPE && isJsonType(accept)
    : /json|\*\/\*/.test(accept);
  if (isLabelledBinary && !mayBeJson) return bytes;
  const text = replyText(reply);
  return (
    (mayBeJson && /^\s*[[{]/.test(text) && asJson(text)) ||
    (isLabelledBinary ? bytes : { kind: 'text', text })
  );
}

export function resultOf(reply: Reply, accept: string): Result {
  return withReplyHead(resultOfBody(reply, accept), reply);
}

/** An error's body, for a message. */
export function shownBody(reply: Reply): string {
  const result = resultOfBody(reply, 'application/json');
  if (result.kind !== 'bytes') return reply.body.length === 0 ? '' : result.text.trim();
  return reply.body.includes(0)
    ? `${reply.body.length} bytes of ${result.contentType}`
    : replyText(reply).trim();
}
