// How a built app keeps its declarations: JSON in ASCII, which needs no decoding, with each item of
// a list on its own line.
import { readFileSync } from 'node:fs';
import { escapeUnit } from '../core/text.js';

export function storedText(value: unknown): string {
  const text = Array.isArray(value)
    ? `[\n${value.map((item) => JSON.stringify(item)).join(',\n')}\n]`
    : JSON.stringify(value);
  return text.replace(/[\u0080-\uffff]/g, escapeUnit);
}

/** A whole file is parsed once, as the module that it stands for would be. */
const parsed = new Map<string, unknown>();

/** Given the id of an item, parses that item alone. */
export function readStored(file: URL, id?: string): unknown {
  if (id === undefined && parsed.has(file.href)) return parsed.get(file.href);
  const bytes = readFileSync(file);
  const start = id === undefined ? -1 : bytes.indexOf(`\n{"id":${JSON.stringify(id)},`);
  if (start >= 0)
    return [
      JSON.parse(bytes.toString('latin1', start, bytes.indexOf('\n', start + 1)).replace(/,$/, '')),
    ];
  const whole: unknown = JSON.parse(bytes.toString('latin1'));
  parsed.set(file.href, whole);
  return whole;
}
