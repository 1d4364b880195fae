// The `{base64, filename?, contentType?}` object that stands for a file.
import { fromBase64 } from '../../core/bytes.js';
import { isRecord } from '../../core/json.js';
import { BYTES_TYPE, concreteType } from '../media-type.js';
import { type Field, refuse } from './field.js';

interface FileArgument {
  base64: string;
  filename?: string;
  contentType?: string;
}

export function isFile(value: unknown): value is FileArgument {
  return (
    isRecord(value) &&
    typeof value.base64 === 'string' &&
    Object.keys(value).every((key) => /^(base64|filename|contentType)$/.test(key))
  );
}

/** Node's decoder skips what it cannot read, which would upload a damaged file. Wrapped lines and the URL alphabet are fine. */
export function bytesOf(field: Field, { base64 }: FileArgument): Uint8Array {
  const hasStrays = /[^\w+/=-]/.test(base64);
  const text = hasStrays ? base64.replace(/[\r\n]/g, '') : base64;
  const padding = text.endsWith('==') ? 2 : Number(text.endsWith('='));
  const digits = text.length - padding;
  const malformed =
    digits % 4 === 1 ||
    (padding > 0 && text.length % 4 !== 0) ||
    text.slice(0, digits).includes('=');
  if (malformed || (hasStrays && /[^\w+/=-]/.test(text)))
    refuse(
      field,
      "holds base64 that is not valid. Give the file's bytes in base64, with no prefix.",
    );
  return fromBase64(text);
}

export function contentTypeOf(
  field: Field,
  { contentType }: FileArgument,
  declared: string | undefined,
): string {
  if (contentType && !/^[\w!#$&^.+-]+\/[\x20-\x7e]+$/.test(contentType))
    refuse(field, 'has a contentType that is not a media type such as image/png.');
  return contentType || concreteType(declared, BYTES_TYPE);
}
