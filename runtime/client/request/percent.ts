// Percent-encoding, in both directions.
import { binaryBytes } from '../../core/bytes.js';
import { CapsmithError } from '../../core/error.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const readByte = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));

/** Decodes as a lenient server does: a stray percent sign stays, and nothing throws. */
export const percentDecode = (text: string): string =>
  text.replace(/(?:%[0-9a-f]{2})+/gi, (run) =>
    decoder.decode(binaryBytes(run.replace(/%(..)/g, readByte))),
  );

export function percentEncode(text: string): string {
  if (/^[\w.~-]*$/.test(text)) return text;
  if (/\p{Surrogate}/u.test(text))
    throw new CapsmithError(
      'invalid_arguments',
      'An argument holds half of a surrogate pair, which is not text. Nothing was sent.',
    );
  const escapeSign = (sign: string): string => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text).replace(/[!'()*]/g, escapeSign);
}

/** Encodes what `illegal` matches, and a percent sign that starts no escape. */
export function encodeOnly(illegal: RegExp): (text: string) => string {
  const pattern = new RegExp(`${illegal.source}|%(?![0-9A-Fa-f]{2})`, 'gu');
  return (text) => text.replace(pattern, percentEncode);
}
