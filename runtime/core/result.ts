// What the router hands to every surface.

import { toBase64 } from './bytes.js';
import type { Download } from './files.js';
import { copyJson, isRecord, stringifyJson } from './json.js';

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

/**
 * A reply is parsed once. Its data is shared between copies of the result, so nothing may change it
 * in place.
 */
export type Result = (
  | { kind: 'json' /** As `parseJson` gives it. No content is `null`. */; data: unknown }
  | { kind: 'text'; text: string }
  | { kind: 'bytes'; bytes: Uint8Array; contentType: string }
) & {
  /**
   * Makes it a stream, which only a call that sets WANTS_ITEMS can get. The data is then `[]`, and
   * each item is a result of its own. The call lasts until they are read or closed, or its
   * deadline.
   */
  items?: AsyncIterable<Result>;
  download?: Download;
  /** Absent when there is nothing to add. */
  meta?: Meta;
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

/** The result for what a user's code returned: bytes, or a copy of whatever JSON can hold. */
export function toResult(data: unknown): Result {
  if (data instanceof Uint8Array)
    return { kind: 'bytes', bytes: data, contentType: 'application/octet-stream' };
  if (isRecord(data) && data.bytes instanceof Uint8Array)
    return { kind: 'bytes', bytes: data.bytes, contentType: String(data.contentType) };
  return jsonResult(copyJson(data));
}

/** A result for data that is JSON already, such as a part of another result's. */
export const jsonResult = (data: unknown): Result => ({ kind: 'json', data });

/** The same JSON or text result with changed data. It keeps everything else. */
export const withData = (result: Result, data: unknown): Result =>
  result.kind === 'text' ? { ...result, text: data as string } : { ...result, kind: 'json', data };

/** A result with other data in place of its own, and the same `meta`. */
export const replaceData = ({ meta }: Result, data: unknown): Result =>
  brandResult({ ...toResult(data), meta });

/** It is registered, since an interceptor's package may bring its own copy of the runtime. */
const BRAND = Symbol.for('capsmith.result');

/** Marks a result that goes to a user's code, so that no data of theirs is taken for one. */
export const brandResult = (result: Result): Result => Object.assign({ [BRAND]: true }, result);

export const isResult = (value: unknown): value is Result => isRecord(value) && BRAND in value;

/** The result as a file. Data that was masked or otherwise changed is none. */
export function toDownload(result: Result): Download | undefined {
  const { download } = result;
  if (result.kind !== 'bytes') return download?.data === getData(result) ? download : undefined;
  const { bytes, contentType } = result;
  // The bytes went to the call's sink.
  if (download && !download.bytes && bytes.length === 0) return download;
  const described = { isDeclared: false, filename: undefined, contentType, ...download };
  return { ...described, bytes, size: bytes.length };
}

/** The result as data, in which an integer past 2^53 is a bigint. */
export function getData(result: Result): unknown {
  if (result.kind === 'bytes')
    return { bytes: result.bytes, contentType: result.contentType } satisfies Bytes;
  return result.kind === 'text' ? result.text : result.data;
}

/** The result as data that a user's code may change. */
export const copyData = (result: Result): unknown =>
  result.kind === 'json' ? copyJson(result.data) : getData(result);

/** The result as JSON data, in which bytes are `{base64, contentType}`. */
export const toJsonData = (result: Result): unknown =>
  result.kind === 'bytes'
    ? { base64: toBase64(result.bytes), contentType: result.contentType }
    : getData(result);

export const toJsonText = (result: Result): string => stringifyJson(toJsonData(result));
