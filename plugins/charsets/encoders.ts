// The encoders of the Encoding Standard.
import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';

/** Throws for a character that the encoding lacks. */
export type Encoder = (text: string) => Uint8Array;

const MULTI_BYTE = /^(?:big5|euc-jp|euc-kr|gb18030|gbk|iso-2022-jp|shift_jis)$/;
/**
 * The standard reads these ISO encodings as their Windows supersets. A server that means the ISO
 * one would store a euro sign or a curly quote as a control character, so we write the ISO one.
 */
const ISO_SUBSETS: Record<string, string> = {
  'windows-1252': 'iso-8859-1',
  'windows-1254': 'iso-8859-9',
  'windows-874': 'iso-8859-11',
};

const encodeAscii: Encoder = (text) => {
  if (/[^\0-\x7f]/.test(text)) throw new TypeError('The text is not ASCII.');
  return new TextEncoder().encode(text);
};

/** Gives nothing for UTF-8, or for a label that no request can be written in. */
export function findEncoder(label: string): Encoder | undefined {
  const name = normalizeEncoding(label.replace(/^latin[-_]/i, 'latin'));
  if (!name || /^(?:utf-|replacement)/.test(name)) return undefined;
  if (MULTI_BYTE.test(name)) return createMultibyteEncoder(name);
  if (/ascii|^ansi_x3/i.test(label)) return encodeAscii;
  return createSinglebyteEncoder((!/125\d|874/.test(label) && ISO_SUBSETS[name]) || name);
}
