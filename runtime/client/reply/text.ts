// A reply's bytes as text. Bytes that do not fit the encoding are an error, never a U+FFFD.
import { binaryString } from '../../core/bytes.js';
import { CapsmithError } from '../../core/error.js';
import { SLICE_LENGTH, type Sliced } from '../../core/slices.js';
import { charsetOf } from '../media-type.js';
import { escapeByte, type Reply } from '../transport/exchange.js';

const BYTE_ORDER_MARKS = Object.entries({
  '\xef\xbb\xbf': 'utf-8',
  '\xff\xfe': 'utf-16le',
  '\xfe\xff': 'utf-16be',
});
/** Servers write these by default over any text, and ASCII is part of the other encodings. */
const SAYS_NOTHING = /^(?:us-)?ascii$/i;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export function contentTypeOf({ headers }: Reply): string {
  const value = headers['content-type'];
  return (Array.isArray(value) ? value.at(-1) : value) ?? '';
}

/** A label's standard name. Labels such as `none` and `binary` have none. */
function encodingNamed(label: string | undefined): string | undefined {
  if (!label || SAYS_NOTHING.test(label)) return undefined;
  if (/^utf-?8$/i.test(label)) return 'utf-8';
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

/**
 * RFC 7303, 3.2: a byte order mark comes first, then the header, then an XML declaration.
 * `charset` is the manifest's.
 */
export function declaredEncoding(reply: Reply, charset?: string): string | undefined {
  const start = binaryString(reply.body.subarray(0, 100));
  return (
    BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark))?.[1] ??
    encodingNamed(charsetOf(contentTypeOf(reply))) ??
    encodingNamed(/^<\?xml[^>]* encoding=["']([\w.-]+)/.exec(start)?.[1]) ??
    encodingNamed(charset)
  );
}

export const notTextIn = (encoding: string): CapsmithError =>
  new CapsmithError(
    'api_error',
    `The reply is not valid ${encoding.toUpperCase()}. Set "charset" under "api" in app.yaml to the encoding that the API uses, such as ISO-8859-1.`,
  );

/** Decodes one text piece by piece, with nothing for its end. It drops a byte order mark. */
export function createDecoder(encoding: string): (bytes?: Uint8Array) => string {
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw notTextIn(encoding);
    }
  };
}

/** Nothing if the bytes do not fit. */
export function decode(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    if (encoding === 'utf-8') return utf8.decode(bytes);
    // In one step, some releases of Node read Windows-1252 as Latin-1 and lose the euro sign.
    const next = createDecoder(encoding);
    return next(bytes) + next();
  } catch {
    return undefined;
  }
}

/** The same, letting other calls run on the way. */
export function* decodeInSlices(bytes: Uint8Array, encoding: string): Sliced<string | undefined> {
  if (bytes.length <= SLICE_LENGTH) return decode(bytes, encoding);
  const next = createDecoder(encoding);
  const parts: string[] = [];
  try {
    for (let start = 0; start < bytes.length; start += SLICE_LENGTH) {
      parts.push(next(bytes.subarray(start, start + SLICE_LENGTH)));
      yield;
    }
    parts.push(next());
  } catch {
    return undefined;
  }
  return parts.join('');
}

/** For a message, or an answer that is read as ASCII. A byte that does not fit is spelt `%E9`. */
export function replyText(reply: Reply, charset?: string): string {
  return (
    decode(reply.body, declaredEncoding(reply, charset) ?? 'utf-8') ??
    binaryString(reply.body).replace(/[\x80-\xff]/g, escapeByte)
  );
}
