// Bytes as text and as base64, on any host.
import { createSinglebyteDecoder, createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { utf8fromStringLoose } from '@exodus/bytes/utf8.js';

export { fromBase64any as fromBase64, toBase64 } from '@exodus/bytes/base64.js';

const SAMPLE_BYTES = 4096;
/** Any binary file soon has one of these when it is read as UTF-16. */
const NOT_TEXT = /[\0\ufffd]/;

export const utf8Bytes = (text: string): Uint8Array => utf8fromStringLoose(text);

export const utf8Length = (text: string): number => utf8Bytes(text).length;

/** One character for each byte. `TextDecoder('latin1')` would read Windows-1252 instead. */
export const binaryString = createSinglebyteDecoder('iso-8859-1');

/** The reverse of `binaryString`. */
export const binaryBytes = createSinglebyteEncoder('iso-8859-1');

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  // On Node, a user's code expects a reply's bytes to be a Buffer.
  if (globalThis.Buffer) return globalThis.Buffer.concat(parts);
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** A decoder for a file whose start is text in UTF-16, as Windows tools save it. */
export function findUtf16Decoder(bytes: Uint8Array): InstanceType<typeof TextDecoder> | undefined {
  const start = bytes.subarray(0, SAMPLE_BYTES);
  const mark = binaryString(start.subarray(0, 2));
  if (mark === '\xff\xfe') return new TextDecoder('utf-16le');
  if (mark === '\xfe\xff') return new TextDecoder('utf-16be');
  // With no byte order mark, the zeros of its spaces, digits and line ends give it away.
  const zeros = start.reduce((sum, byte, at) => (byte === 0 ? sum + (at % 2 ? 1 : -1) : sum), 0);
  const encoding = zeros > 0 ? 'utf-16le' : 'utf-16be';
  const text = start.includes(0) && new TextDecoder(encoding).decode(start, { stream: true });
  return text && !NOT_TEXT.test(text) ? new TextDecoder(encoding) : undefined;
}

/** SHA-256, in hexadecimal. */
export async function sha256(text: string): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', utf8fromStringLoose(text)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
