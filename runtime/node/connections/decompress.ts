// Undoes Content-Encoding, within the limit on a reply's size.
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import type { Reply } from '../../client/transport/exchange.js';

type Decoder = (bytes: Buffer, options: zlib.ZlibOptions) => Promise<Buffer>;

const gunzip = promisify(zlib.gunzip);
const DECODERS = new Map<string, Decoder>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  ['br', promisify(zlib.brotliDecompress)],
  // RFC 9110, 8.4.1.2: some servers leave out the zlib wrapper.
  [
    'deflate',
    (bytes, options) =>
      promisify(((bytes[0] ?? 0) & 0x0f) === 8 ? zlib.inflate : zlib.inflateRaw)(bytes, options),
  ],
]);
const MAX_CODINGS = 3;
/** Each chunk is a trip to the thread pool. */
const CHUNK_BYTES = 256 * 1024;

export async function decompress(
  reply: Reply,
  contentEncoding: string,
  maxBytes: number,
): Promise<Reply> {
  const codings = contentEncoding.toLowerCase().split(',');
  // Servers also write `identity`, `none` or a charset here, and then the body is as it stands.
  const decoders = codings.reverse().flatMap((coding) => DECODERS.get(coding.trim()) ?? []);
  let { body } = reply;
  try {
    if (decoders.length > MAX_CODINGS)
      throw new Error(`it is compressed more than ${MAX_CODINGS} times`);
    for (const decode of decoders) {
      body = await decode(body, {
        maxOutputLength: maxBytes,
        chunkSize: Math.min(CHUNK_BYTES, 1024 + body.length * 8),
      });
    }
    return { ...reply, body };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE')
      return { ...reply, fault: { kind: 'too_large', detail: `${maxBytes}` } };
    return { ...reply, fault: { kind: 'unreadable', detail: message } };
  }
}
