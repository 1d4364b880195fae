// Undoes Content-Encoding as a reply arrives, and no faster than it is read.
import { pipeline } from 'node:stream';
import { DecompressionError } from '../../core/connections.js';

type Chunks = AsyncGenerator<Uint8Array>;

const MAX_CODINGS = 3;

async function* decode(source: Chunks, coding: string, layer: number): Chunks {
  const { done, value: start } = await source.next();
  if (done) return;
  if (layer >= MAX_CODINGS)
    throw new DecompressionError(`it is compressed more than ${MAX_CODINGS} times`);
  const zlib = process.getBuiltinModule('node:zlib');
  // RFC 9110, 8.4.1.2: some servers leave the zlib wrapper off `deflate`.
  const isRaw = coding === 'deflate' && ((start[0] ?? 0) & 0x0f) !== 8;
  const create =
    coding === 'br'
      ? zlib.createBrotliDecompress
      : isRaw
        ? zlib.createInflateRaw
        : zlib.createUnzip;
  // Each chunk is a trip to the thread pool.
  const decoder = create({ chunkSize: 64 * 1024 });
  decoder.write(start);
  pipeline(source, decoder, () => {});
  try {
    yield* decoder;
  } catch (error) {
    // Only zlib's own errors have these codes. Any other is the connection's.
    throw /^(?:Z_|ERR__?(?:ERROR|BROTLI))/.test(Object(error).code)
      ? new DecompressionError((error as Error).message)
      : error;
  }
}

/** Servers also write `identity`, `none` or a charset in `header`, and those change nothing. */
export const decompress = (chunks: Chunks, header = ''): Chunks =>
  [...(header.toLowerCase().match(/\b(?:gzip|br|deflate)\b/g) ?? [])]
    .reverse()
    .reduce(decode, chunks);
