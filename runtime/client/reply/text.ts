// A reply's bytes as text. Bytes that do not fit the encoding are an error, never a U+FFFD.
import { binaryString } from '../../core/bytes.js';
import { CapsmithError } from '../../core/error.js';
import { readCharset } from '../media-type.js';
import { escapeBytes, type Reply } from '../transport/reply.js';

const BYTE_ORDER_MARKS = Object.entries({
  '\xef\xbb\xbf': 'utf-8',
  '\xff\xfe': 'utf-16le',
  '\xfe\xff': 'utf-16be',
});
/** Servers write these by default over any text, and ASCII is part of the other encodings. */
const SAYS_NOTHING = /^(?:us-)?ascii$/i;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function getContentType({ headers }: Reply): string {
  const value = headers['content-type'];
  return (Array.isArray(value) ? value.at(-1) : value) ?? '';
}

/** A label's standard name. Labels such as `none` and `binary` have none. */
function normalizeLabel(label: string | undefined): string | undefined {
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
export function findEncoding(reply: Reply, charset?: string): string | undefined {
  const start = binaryString(reply.body.subarray(0, 100));
  return (
    BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark))?.[1] ??
    normalizeLabel(readCharset(getContentType(reply))) ??
    normalizeLabel(/^<\?xml[^>]* encoding=["']([\w.-]+)/.exec(start)?.[1]) ??
    normalizeLabel(charset)
  );
}

export const createEncodingError = (encoding: string): CapsmithError =>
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
      throw createEncodingError(encoding);
    }
  };
}

/** Nothing if the bytes do not fit. */
export function decode(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    if (encoding === 'utf-8') return utf8.decode(bytes);
    // In one step, some releases of Node would read Windows-1252 as Latin-1.
    const next = createDecoder(encoding);
    return next(bytes) + next();
  } catch {
    return undefined;
  }
}

/** The same for a reply. PHP labels everything UTF-8, so `charset` decides where that is untrue. */
export function readText(reply: Reply, charset?: string): string | undefined {
  const encoding = findEncoding(reply, charset) ?? 'utf-8';
  const text = decode(reply.body, encoding);
  return text ?? (charset && encoding === 'utf-8' ? decode(reply.body, charset) : undefined);
}

/** For a message, or an answer that is read as ASCII. A byte that does not fit is spelt `%E9`. */
export const decodeReply = (reply: Reply, charset?: string): string =>
  readText(reply, charset) ?? escapeBytes(binaryString(reply.body));
