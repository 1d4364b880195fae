// A reply's bytes as text. Bytes that do not fit the encoding are an error, never a U+FFFD.
import { binaryString } from '../../core/bytes.js';
import { CapsmithError } from '../../core/error.js';
import { runAtOnce, runInTurns, SLICE_LENGTH, type Sliced } from '../../core/slices.js';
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

function* decodeInSlices(bytes: Uint8Array, encoding: string): Sliced<string | undefined> {
  try {
    if (encoding === 'utf-8' && bytes.length <= SLICE_LENGTH) return utf8.decode(bytes);
    // In one step, some releases of Node would also read Windows-1252 as Latin-1.
    const next = createDecoder(encoding);
    const parts: string[] = [];
    for (let start = 0; start < bytes.length; start += SLICE_LENGTH) {
      parts.push(next(bytes.subarray(start, start + SLICE_LENGTH)));
      yield;
    }
    return parts.join('') + next();
  } catch {
    return undefined;
  }
}

/** Nothing if the bytes do not fit. */
export const decode = (bytes: Uint8Array, encoding: string): string | undefined =>
  runAtOnce(decodeInSlices(bytes, encoding));

/** The same for a reply. PHP labels everything UTF-8, so `charset` decides where that is untrue. */
export async function readText(reply: Reply, charset?: string): Promise<string | undefined> {
  const read = (encoding: string) => runInTurns(decodeInSlices(reply.body, encoding));
  const encoding = findEncoding(reply, charset) ?? 'utf-8';
  return (await read(encoding)) ?? (charset && encoding === 'utf-8' ? read(charset) : undefined);
}

/** For a message, or an answer that is read as ASCII. A byte that does not fit is spelt `%E9`. */
export const decodeReply = (reply: Reply, charset?: string): string =>
  decode(reply.body, findEncoding(reply, charset) ?? 'utf-8') ??
  escapeBytes(binaryString(reply.body));
