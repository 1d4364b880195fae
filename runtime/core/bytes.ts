// Bytes as UTF-8 and as base64. Node's Buffer is used where it exists, since it is many times
// faster than the standard functions on a large file.
const NativeBuffer = (globalThis as { Buffer?: BufferConstructor }).Buffer;
const encoder = new TextEncoder();
/** How many arguments `String.fromCharCode` is given at once. */
const CHUNK_BYTES = 8192;
const SAMPLE_BYTES = 4096;
/** Any binary file soon has one of these when it is read as UTF-16. */
const NOT_TEXT = /[\0\ufffd]/;

const nativeView = (bytes: Uint8Array) =>
  NativeBuffer?.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export const utf8Bytes = (text: string): Uint8Array =>
  NativeBuffer?.from(text) ?? encoder.encode(text);

export const utf8Length = (text: string): number =>
  NativeBuffer?.byteLength(text) ?? encoder.encode(text).length;

/** One character for each byte. `TextDecoder('latin1')` would read Windows-1252 instead. */
export function binaryString(bytes: Uint8Array): string {
  const native = nativeView(bytes);
  if (native) return native.toString('latin1');
  let text = '';
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
    text += String.fromCharCode(...bytes.subarray(start, start + CHUNK_BYTES));
  return text;
}

/** The reverse of `binaryString`. */
export const binaryBytes = (text: string): Uint8Array =>
  NativeBuffer?.from(text, 'latin1') ?? Uint8Array.from(text, (unit) => unit.charCodeAt(0));

export const toBase64 = (bytes: Uint8Array): string =>
  nativeView(bytes)?.toString('base64') ?? btoa(binaryString(bytes));

/** `text` must be valid base64, in either alphabet. */
export const fromBase64 = (text: string): Uint8Array =>
  NativeBuffer?.from(text, 'base64') ??
  binaryBytes(atob(text.replaceAll('-', '+').replaceAll('_', '/')));

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  if (NativeBuffer) return NativeBuffer.concat(parts);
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
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', encoder.encode(text)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
