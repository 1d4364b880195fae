// The `{base64, filename?, contentType?}` object that stands for a file.
import { fromBase64 } from '../../core/bytes.js';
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

/** Base64 may be in either alphabet, and wrapped into lines. */
export function readFileBytes(field: Field, file: FileArgument): Piece {
  if ('stream' in file) return file.stream;
  try {
    return fromBase64(file.base64.replaceAll('\r', '').replaceAll('\n', ''));
  } catch {
    refuse(
      field,
      "holds base64 that is not valid. Give the file's bytes in base64, with no prefix.",
    );
  }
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
