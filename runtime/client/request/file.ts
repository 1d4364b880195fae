// The `{base64, filename?, contentType?}` object that stands for a file.
import { fromBase64, utf8Length } from '../../core/bytes.js';
import type { StreamedBody } from '../../core/connections.js';
import { isRecord } from '../../core/json.js';
import { BYTES_TYPE, chooseType } from '../media-type.js';
import { type Field, refuse } from './field.js';
import type { Piece } from './streamed.js';

/** `stream` takes the place of `base64` in a file that was given by its path. */
type FileArgument = { filename?: string; contentType?: string } & (
  | { base64: string }
  | { stream: StreamedBody }
);

export function isFile(value: unknown): value is FileArgument {
  if (!isRecord(value)) return false;
  const isOpened = isRecord(value.stream) && typeof value.stream.open === 'function';
  const keys = isOpened ? /^(stream|filename|contentType)$/ : /^(base64|filename|contentType)$/;
  return (
    (isOpened || typeof value.base64 === 'string') &&
    Object.keys(value).every((key) => keys.test(key))
  );
}

/**
 * Nothing unless `text` is base64, in either alphabet. Node's decoder skips what it cannot read,
 * which would upload a damaged file. Counting its output tells that far sooner than a pattern can.
 */
function decodeBase64(text: string): Uint8Array | undefined {
  const padding = text.endsWith('==') ? 2 : Number(text.endsWith('='));
  const digits = text.length - padding;
  if (digits % 4 === 1 || (padding > 0 && text.length % 4 !== 0)) return undefined;
  if (utf8Length(text) !== text.length) return undefined;
  try {
    const bytes = fromBase64(text);
    return bytes.length === Math.floor((digits * 3) / 4) ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** Base64 may be wrapped into lines. */
export function readFileBytes(field: Field, file: FileArgument): Piece {
  if ('stream' in file) return file.stream;
  return (
    decodeBase64(file.base64) ??
    decodeBase64(file.base64.replace(/[\r\n]/g, '')) ??
    refuse(
      field,
      "holds base64 that is not valid. Give the file's bytes in base64, with no prefix.",
    )
  );
}

export function chooseFileType(
  field: Field,
  { contentType }: FileArgument,
  declared: string | undefined,
): string {
  if (contentType && !/^[\w!#$&^.+-]+\/[\x20-\x7e]+$/.test(contentType))
    refuse(field, 'has a contentType that is not a media type such as image/png.');
  return contentType || chooseType(declared, BYTES_TYPE);
}
