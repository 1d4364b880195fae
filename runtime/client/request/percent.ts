// Percent-encoding, in both directions.
import { binaryBytes } from '../../core/bytes.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const byteOf = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));

/** Decodes as a lenient server does: a stray percent sign stays, and nothing throws. */
export const percentDecode = (text: string): string =>
  text.replace(/(?:%[0-9a-f]{2})+/gi, (run) =>
    decoder.decode(binaryBytes(run.replace(/%(..)/g, byteOf))),
  );
