// A whole reply's body as a Result. What the API sent is delivered, even where its label is wrong.
import { binaryString } from '../../core/bytes.js';
import type { ReplySettings } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { parseJson, stringifyJson } from '../../core/json.js';
import { readJson } from '../../core/read-json.js';
import { jsonResult, type Result, withMeta } from '../../core/result.js';
import { runInTurns, SLICE_LENGTH } from '../../core/slices.js';
import type { ReplyFormat } from '../hooks.js';
import { BYTES_TYPE, essenceOf, isJsonType } from '../media-type.js';
import type { Reply } from '../transport/exchange.js';
import {
  contentTypeOf,
  declaredEncoding,
  decode,
  decodeInSlices,
  notTextIn,
  replyText,
} from './text.js';

export interface Reading {
  accept: string;
  /** The API's own, from the manifest. */
  charset?: string;
  settings?: ReplySettings;
  format?: ReplyFormat;
}

const TEXT_TYPE = /^text\/|[/+](?:json|xml|yaml)$/;
const BINARY_TYPE = /^(?:image|audio|video|font)\/|\/(?:octet-stream|pdf)$/;
const STARTS_LIKE_JSON = /^\s*[[{]/;

export const startsLikeJson = (body: Uint8Array): boolean =>
  /^(?:\xef\xbb\xbf)?\s*[[{]/.test(binaryString(body.subarray(0, 1024)));

async function asJson(text: string): Promise<Result | undefined> {
  try {
    return jsonResult(await readJson(text));
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}

const decodeBody = ({ body }: Reply, encoding: string) =>
  body.length <= SLICE_LENGTH ? decode(body, encoding) : runInTurns(decodeInSlices(body, encoding));

/** Servers such as PHP label everything UTF-8, so the manifest decides where that is untrue. */
async function textOf(reply: Reply, charset?: string): Promise<string | undefined> {
  const encoding = declaredEncoding(reply, charset) ?? 'utf-8';
  const text = await decodeBody(reply, encoding);
  return text ?? (charset && encoding === 'utf-8' ? decodeBody(reply, charset) : undefined);
}

/** CSV or XML as data, unless the API answered in JSON, as many do to report a failure. */
async function asData(
  text: string,
  { format, read }: ReplyFormat,
  reading: Reading,
): Promise<Result> {
  const json = STARTS_LIKE_JSON.test(text) && (await asJson(text));
  if (json) return json;
  try {
    if (/^\s*<(?:!doctype )?html\b/i.test(text)) throw new Error('it is an HTML page');
    return jsonResult(await readJson(await read(text, reading.settings ?? {})));
  } catch (error) {
    // Further lines quote the text, where a cut could leave part of a secret.
    const cause = (error as Error).message.split('\n', 1)[0];
    throw new CapsmithError(
      'api_error',
      `The reply is not the ${format?.toUpperCase()} that "reply" in the manifest expects: ${cause}.`,
    );
  }
}

/** Whether a reply with no trustworthy label is looked at as JSON. */
function mayBeJson(type: string, accept: string): boolean {
  // A file that happens to hold JSON keeps its own layout.
  if (!TEXT_TYPE.test(type) && BINARY_TYPE.test(type))
    return type === BYTES_TYPE && isJsonType(accept);
  return /json|\*\/\*/.test(accept);
}

export async function resultOfBody(reply: Reply, reading: Reading): Promise<Result> {
  const { body } = reply;
  const { accept, charset, settings: { format } = {} } = reading;
  if (body.length === 0) return { kind: 'json', data: format === 'csv' ? [] : null };
  const type = essenceOf(contentTypeOf(reply));
  const bytes: Result = { kind: 'bytes', bytes: body, contentType: type || BYTES_TYPE };
  const isConverted = reading.format !== undefined;
  const isLabelledJson = isJsonType(type);
  const isLabelledText = isLabelledJson || TEXT_TYPE.test(type);
  const isLabelledBinary = !isLabelledText && BINARY_TYPE.test(type);
  const isJsonTried = (): boolean => mayBeJson(type, accept) && startsLikeJson(body);
  if (!isConverted && isLabelledBinary && !isJsonTried()) return bytes;
  if (!isConverted && !isLabelledText && body.includes(0)) return bytes;

  const text = await textOf(reply, isLabelledBinary && !isConverted ? undefined : charset);
  if (text === undefined) {
    const declared = declaredEncoding(reply, charset);
    const error = notTextIn(declared ?? 'utf-8');
    const isText = isLabelledJson || (isLabelledText && (declared || isJsonTried()));
    if (isConverted || (isText && !body.includes(0))) throw error;
    // It may be a file, which is right as it is.
    return isLabelledText ? withMeta(bytes, { notes: [error.message] }) : bytes;
  }
  if (reading.format) return asData(text, reading.format, reading);
  const isTried = isLabelledJson || (mayBeJson(type, accept) && STARTS_LIKE_JSON.test(text));
  const json = isTried && (await asJson(text));
  if (json) return json;
  const isBinary = isLabelledBinary || (text.includes('\0') && !declaredEncoding(reply));
  return isBinary ? bytes : { kind: 'text', text };
}

/** An error's body, for a message. */
export function shownBody(reply: Reply, charset?: string): string {
  const text = replyText(reply, charset).trim();
  if (text.includes('\0'))
    return `${reply.body.length} bytes of ${essenceOf(contentTypeOf(reply)) || BYTES_TYPE}`;
  try {
    return text.length <= SLICE_LENGTH ? stringifyJson(parseJson(text)) : text;
  } catch {
    return text;
  }
}
