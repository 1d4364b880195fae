// Paths of keys into JSON data, as JMESPath writes them.
import { createRecord, isRecord, listEntries } from '../../runtime/core/index.js';

const STEP = /([A-Za-z_]\w*)|"(?:[^"\\]|\\.)*"/g;

/** The keys of an expression that is only a path of keys. No expression is no keys. */
export function parsePath(expression: string | undefined): string[] | undefined {
  if (!expression || expression === '@') return [];
  if (!/^k(?:\.k)*$/.test(expression.replace(STEP, 'k'))) return undefined;
  return [...expression.matchAll(STEP)].map(([step, bare]) => bare ?? JSON.parse(step));
}

export const getAt = (data: unknown, keys: string[]): unknown =>
  keys.reduce((node, key) => (isRecord(node) ? node[key] : undefined), data);

/** A copy of `data` with `value` at `keys`. `undefined` takes the field out. */
export function setAt(data: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const fields = new Map(isRecord(data) ? listEntries(data) : []);
  fields.set(key, setAt(fields.get(key), rest, value));
  return createRecord([...fields].filter(([, field]) => field !== undefined));
}
