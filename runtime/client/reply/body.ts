// A whole reply's body as a Result. What the API sent is delivered, even where its label is wrong.
import { binaryString } from '../../core/bytes.js';
import { readJson } from '../../core/read-json.js';
import { jsonResult, type Result, withMeta } from '../../core/result.js';
import { BYTES_TYPE, isJsonType, readEssence } from '../media-type.js';
import type { Reply } from '../transport/reply.js';
import { createEncodingError, findEncoding, getContentType, readText } from './text.js';

const TEXT_TYPE = /^text\/|[/+](?:json|xml|yaml)$/;
const BINARY_TYPE = /^(?:image|audio|video|font)\/|\/(?:octet-stream|pdf)$/;
const JSON_START = /^(?:\xef\xbb\xbf)?\s*[[{]/;
const BROKEN_NOTE =
  'The API calls this JSON, but it cannot be read as that. It is given as text, and may be incomplete.';

export const startsLikeJson = (body: Uint8Array | string): boolean =>
  JSON_START.test(typeof body === 'string' ? body : binaryString(body.subarray(0, 1024)));

export const isHtml = (text: string): boolean =>
  /^\s*(?:<(?:\?xml|!--)[^>]*>\s*)*<(?:!doctype\s+html|html|head|body)\b/i.test(
    text.slice(0, 4096),
  );

/** Nothing if the text is not JSON, or is past the limits for it. */
export const tryJson = (text: string): Promise<Result | undefined> =>
  readJson(text).then(jsonResult, () => undefined);

/** `accept` is what the request asked for, and `charset` is the manifest's. */
export async function readBody(reply: Reply, accept: string, charset?: string): Promise<Result> {
  const { body } = reply;
  if (body.length === 0) return jsonResult(null);
  const type = readEssence(getContentType(reply));
  const bytes: Result = { kind: 'bytes', bytes: body, contentType: type || BYTES_TYPE };
  const isLabelledText = TEXT_TYPE.test(type);
  const isLabelledBinary = !isLabelledText && BINARY_TYPE.test(type);
  // A file that happens to hold JSON keeps its own layout.
  const mayBeJson = isLabelledBinary
    ? type === BYTES_TYPE && isJsonType(accept)
    : /json|\*\/\*/.test(accept);
  const isJson = isJsonType(type) || (mayBeJson && startsLikeJson(body));
  if ((isLabelledBinary && !isJson) || (!isLabelledText && body.includes(0))) return bytes;

  const text = readText(reply, isLabelledBinary ? undefined : charset);
  if (text === undefined) {
    const declared = findEncoding(reply, charset);
    const error = createEncodingError(declared ?? 'utf-8');
    if (isLabelledText && (isJson || declared) && !body.includes(0)) throw error;
    // It may be a file, which is right as it is.
    return isLabelledText ? withMeta(bytes, { notes: [error.message] }) : bytes;
  }
  const json = (isJson || (mayBeJson && startsLikeJson(text))) && (await tryJson(text));
  if (json) return json;
  if (isLabelledBinary || (text.includes('\0') && !findEncoding(reply))) return bytes;
  const isBroken = isJsonType(type) && startsLikeJson(text);
  return { kind: 'text', text, ...(isBroken && { meta: { notes: [BROKEN_NOTE] } }) };
}
