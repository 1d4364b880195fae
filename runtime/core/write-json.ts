// Writes parsed data without holding up other calls, however large it is.
import { isRecord, listKeys, stringifyJson } from './json.js';
import { SLICE_LENGTH } from './slices.js';

/** At least this much of `room` is taken by the value's JSON. It stops counting below zero. */
function subtractLength(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length - 2;
  let left = room - 1;
  if (Array.isArray(value))
    for (let index = 0; index < value.length && left >= 0; index++)
      left = subtractLength(value[index], left - 1);
  else if (isRecord(value))
    for (const key of listKeys(value)) {
      if (left < 0) break;
      left = subtractLength(value[key], left - key.length - 4);
    }
  return left;
}

/** The value's JSON, unless that is longer than `limit`. The work does not grow with the value. */
export function stringifyWithin(value: unknown, limit: number): string | undefined {
  const text = subtractLength(value, limit) < 0 ? undefined : stringifyJson(value);
  return text !== undefined && text.length <= limit ? text : undefined;
}

function* writeTokens(value: unknown): Generator<string> {
  const isList = Array.isArray(value);
  if ((!isList && !isRecord(value)) || subtractLength(value, SLICE_LENGTH) >= 0)
    return yield stringifyJson(value);
  let separator = isList ? '[' : '{';
  for (const key of isList ? value.keys() : listKeys(value)) {
    yield isList ? separator : `${separator}${JSON.stringify(key)}:`;
    yield* writeTokens((value as Record<string, unknown>)[key]);
    separator = ',';
  }
  yield isList ? ']' : '}';
}

/** The value's JSON in pieces of about a slice. A string is never split. */
export function* writeJson(value: unknown): Generator<string> {
  let piece = '';
  for (const token of writeTokens(value)) {
    piece += token;
    if (piece.length < SLICE_LENGTH) continue;
    yield piece;
    piece = '';
  }
  if (piece) yield piece;
}
