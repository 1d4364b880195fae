// What a Content-Type says.
import type { Api, Endpoint } from '../core/declarations.js';

export const BYTES_TYPE = 'application/octet-stream';
export const DEFAULT_ACCEPT = 'application/json, */*;q=0.8';
export const FORM_TYPE = 'application/x-www-form-urlencoded';

/** The type and subtype, in lower case. */
export function readEssence(contentType: string): string {
  return contentType.replace(/;.*/s, '').trim().toLowerCase();
}

export function isJsonType(contentType: string): boolean {
  return /^[^;]*[/+]json\s*(?:;|$)/i.test(contentType);
}

/** A series of JSON values, as in JSON Lines or RFC 7464's records, or of server-sent events. */
export type Sequence = 'values' | 'events';

export function readSequence(contentType: string): Sequence | undefined {
  const type = readEssence(contentType);
  if (type.includes('/event-stream')) return 'events';
  return /json-seq|ndjson|jsonl(?!d)|json-?stream|stream\+json/.test(type) ? 'values' : undefined;
}

export function readCharset(contentType: string): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType)?.[1];
}

/** A document may offer a range such as `image/*`, or a list, and neither can label a request. */
export function chooseType(declared: string | undefined, fallback: string): string {
  return declared && !/[*,]/.test(readEssence(declared)) ? declared : fallback;
}

export const isXmlType = (contentType: string): boolean =>
  /[/+]xml$/.test(readEssence(contentType));

/** Names the encoding that `text` goes out in, unless it is all ASCII. */
export function labelCharset(contentType: string, text: string, label: string): string {
  const isNamed = readCharset(contentType)?.toLowerCase() === label.toLowerCase();
  if (isNamed || !/[^\0-\x7f]/.test(text)) return contentType;
  return `${contentType.replace(/\s*;\s*charset=[^;]*/i, '')}; charset=${label}`;
}

/** An XML text may declare its own encoding. */
export function mayNeedCharset({ charset }: Api, { body, parameters }: Endpoint): boolean {
  const types = [body, ...parameters].map((each) => each?.contentType ?? '');
  const labels = [charset, ...types.map(readCharset)];
  return labels.some((label = 'utf-8') => !/^utf-?8$/i.test(label)) || types.some(isXmlType);
}
