// What a Content-Type says.

export const BYTES_TYPE = 'application/octet-stream';
export const FORM_TYPE = 'application/x-www-form-urlencoded';

/** The type and subtype, in lower case. */
export function essenceOf(contentType: string): string {
  return (contentType.split(';', 1)[0] ?? '').trim().toLowerCase();
}

export function isJsonType(contentType: string): boolean {
  return /^[^;]*[/+]json\s*(?:;|$)/i.test(contentType);
}

/** A reply that is a series of values: JSON Lines, RFC 7464's records, or server-sent events. */
export type Sequence = 'lines' | 'records' | 'events';

export function sequenceOf(contentType: string): Sequence | undefined {
  const [, events, records, lines] =
    /^[^;]*?(?:(\/event-stream)|(json-seq)|(ndjson|jsonl(?!d)|json-?stream|stream\+json))/i.exec(
      contentType,
    ) ?? [];
  return events ? 'events' : records ? 'records' : lines ? 'lines' : undefined;
}

export function charsetOf(contentType: string): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType)?.[1];
}

/** A document may offer a range such as `image/*`, or a list, and neither can label a request. */
export function concreteType(declared: string | undefined, fallback: string): string {
  return declared && !/[*,]/.test(essenceOf(declared)) ? declared : fallback;
}
