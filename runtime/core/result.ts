// What the router hands to every surface.

import { toBase64 } from './bytes.js';
import type { Download } from './files.js';
import { isRecord, parseJson, stringifyJson } from './json.js';
import { SLICE_LENGTH } from './slices.js';

/** What a caller should know beside the data. Every surface shows it, and none mixes it in. */
export interface Meta {
  /** Whole sentences, such as that part of the data is masked. */
  notes?: string[];
  /** The API's status. A plain 200 with no headers to show has none. */
  status?: number;
  /** The reply's headers that matter, by lower-case name. */
  headers?: Record<string, string>;
  /** The call that reads what a 202 or a Location points to. */
  followUp?: { id: string; arguments: Record<string, unknown> };
  /** The data is only a part: the deadline ended a stream, or a list cannot go on. */
  incomplete?: true;
  /** A plug-in adds its own fields, in an interface that extends this one. */
  [field: string]: unknown;
}

/** Marks the value that was parsed from a long text. It counts only while the text is unchanged. */
export const PARSED = Symbol('parsed');

/** JSON stays text until something needs its value, so most replies are never parsed into data. */
export type Result = (
  | { kind: 'json' /** Valid, compact JSON. No content is `null`. */; text: string }
  | { kind: 'text'; text: string }
  | { kind: 'bytes'; bytes: Uint8Array; contentType: string }
) & {
  /**
   * Makes it a stream, which only a call that sets `stream` can get. The text is then `[]`, and
   * each item is a result of its own. The call lasts until they are read or closed, or its
   * deadline.
   */
  items?: AsyncIterable<Result>;
  download?: Download;
  /** Absent when there is nothing to add. */
  meta?: Meta;
  [PARSED]?: { text: string; data: unknown };
};

/** Adds to a result's `meta`. Notes are appended, and any other key is replaced. */
export function withMeta(result: Result, added: Meta): Result {
  const meta = { ...result.meta, ...added };
  if (added.notes) meta.notes = [...new Set([...(result.meta?.notes ?? []), ...added.notes])];
  return { ...result, meta };
}

/** Bytes as a handler returns them and a service method gives them. */
export interface Bytes {
  bytes: Uint8Array;
  contentType: string;
}

/** The result that stands for JSON data, or for bytes. */
export function resultOf(data: unknown): Result {
  if (data instanceof Uint8Array)
    return { kind: 'bytes', bytes: data, contentType: 'application/octet-stream' };
  if (isRecord(data) && data.bytes instanceof Uint8Array)
    return { kind: 'bytes', bytes: data.bytes, contentType: String(data.contentType) };
  return { kind: 'json', text: stringifyJson(data) };
}

/** A result for data that is JSON already, such as a part of another result's. */
export const jsonResult = (data: unknown): Result => ({ kind: 'json', text: stringifyJson(data) });

/** A result with other data in place of its own, and the same `meta`. */
export const replaceData = ({ meta }: Result, data: unknown): Result =>
  brandResult({ ...resultOf(data), meta });

/** It is registered, since an interceptor's package may bring its own copy of the runtime. */
const BRAND = Symbol.for('capsmith.result');

/** Marks a result that goes to a user's code, so that no data of theirs is taken for one. */
export const brandResult = (result: Result): Result => Object.assign({ [BRAND]: true }, result);

export const isResult = (value: unknown): value is Result => isRecord(value) && BRAND in value;

/** The result as a file. A text that was masked or otherwise changed is none. */
export function downloadOf(result: Result): Download | undefined {
  const { download } = result;
  if (result.kind !== 'bytes') return download?.text === result.text ? download : undefined;
  const { bytes, contentType } = result;
  // The bytes went to the call's sink.
  if (download && !download.bytes && bytes.length === 0) return download;
  const described = { isDeclared: false, filename: undefined, contentType, ...download };
  return { ...described, bytes, size: bytes.length };
}

/** The result as data, in which an integer past 2^53 is a bigint. */
export function dataOf(result: Result): unknown {
  if (result.kind === 'bytes')
    return { bytes: result.bytes, contentType: result.contentType } satisfies Bytes;
  if (result.kind === 'text') return result.text;
  const parsed = result[PARSED];
  return parsed?.text === result.text ? parsed.data : parseJson(result.text);
}

/** Parses a long result in slices, if that is still to do, so that `dataOf` holds nobody up. */
export async function withData(result: Result): Promise<Result> {
  if (result.kind !== 'json' || result.text.length <= SLICE_LENGTH) return result;
  if (result[PARSED]?.text === result.text) return result;
  const { readLargeJson } = await import('./large-json.js');
  return { ...result, ...(await readLargeJson(result.text, true)) };
}

/** The result as JSON text, in which bytes are `{base64, contentType}`. */
export function jsonOf(result: Result): string {
  if (result.kind === 'json') return result.text;
  if (result.kind === 'text') return JSON.stringify(result.text);
  return JSON.stringify({
    base64: toBase64(result.bytes),
    contentType: result.contentType,
  });
}
