// An API's `charset` must be one that requests can be written in.
import type { ApiManifest, Locate } from '../manifest/format.js';
import type { Problem } from '../problems.js';

export async function checkCharset({ charset }: ApiManifest, locate: Locate): Promise<Problem[]> {
  if (typeof charset !== 'string' || /^utf-?8$/i.test(charset)) return [];
  const { findEncoder } = await import('../../plugins/charsets/encoders.js');
  if (findEncoder(charset)) return [];
  const message = `Requests cannot be written in ${JSON.stringify(charset)}. Use a name such as UTF-8, ISO-8859-1, windows-1252 or Shift_JIS.`;
  return [{ place: locate('charset'), message }];
}
