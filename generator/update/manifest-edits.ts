// Small changes to the text of app.yaml, which keep its comments and layout.
import { isMap, isScalar, type Pair, parseDocument, type Range, type YAMLMap } from 'yaml';
import { scalar } from '../init/app-yaml.js';

interface Entry {
  map: YAMLMap;
  start: number;
  end: number;
}

function findEntry(text: string, path: string[]): Entry | undefined {
  const map = parseDocument(text).getIn(path.slice(0, -1), true);
  if (!isMap(map)) return undefined;
  const pair = map.items.find(({ key }) => isScalar(key) && key.value === path.at(-1));
  const { key, value } = (pair ?? {}) as Partial<Pair<{ range: Range }, { range: Range }>>;
  if (!key) return undefined;
  // A block's range takes in the line break that ends it.
  const end = text.slice(0, (value ?? key).range[1]).trimEnd().length;
  return { map, start: key.range[0], end };
}

const lineStart = (text: string, offset: number): number => text.lastIndexOf('\n', offset) + 1;
const lineEnd = (text: string, offset: number): number =>
  offset + text.slice(offset).search(/\r?\n|$/);

/** Sets a key of the mapping at `path`. A new key follows `openapi`, which the mapping has. */
export function withKey(text: string, path: string[], key: string, value: string | true): string {
  const known = findEntry(text, [...path, key]);
  const { map, start, end } = known ?? (findEntry(text, [...path, 'openapi']) as Entry);
  const entry = `${key}: ${value === true || map.flow ? JSON.stringify(value) : scalar(value)}`;
  if (known) return text.slice(0, start) + entry + text.slice(end);
  if (map.flow) return `${text.slice(0, end)}, ${entry}${text.slice(end)}`;
  const indent = ' '.repeat(start - lineStart(text, start));
  const at = lineEnd(text, end);
  return text.slice(0, at) + (/\r?\n/.exec(text)?.[0] ?? '\n') + indent + entry + text.slice(at);
}

/** Removes an entry, and its mapping with it if that holds nothing else. */
export function withoutKey(text: string, path: string[]): string {
  const entry = findEntry(text, path);
  if (!entry) return text;
  const { map, start, end } = entry;
  if (map.items.length === 1) return withoutKey(text, path.slice(0, -1));
  if (map.flow) {
    const [before, after] = [text.slice(0, start), text.slice(end)];
    return /^\s*,/.test(after)
      ? before + after.replace(/^\s*,\s*/, '')
      : before.replace(/,\s*$/, '') + after;
  }
  return (
    text.slice(0, lineStart(text, start)) + text.slice(lineEnd(text, end)).replace(/^\r?\n/, '')
  );
}
