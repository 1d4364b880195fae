// Tells pages and items apart without keeping them. It guards against slips, not against attacks.
import { isRecord, stringifyJson } from '../../runtime/core/index.js';

export interface Mark {
  /** Stays the same when a record with an id changes. */
  identity: string;
  content: string;
}

/** How many items are marked at a page's start, and remembered from the end of those so far. */
export const WINDOW = 2000;
const ID = /^_?(?:id|uuid|guid|gid|sid|key)$/i;

/** Two 32-bit multiplicative hashes. Web Crypto has no digest that can be had without waiting. */
export function digest(value: unknown): string {
  const text = stringifyJson(value);
  let [one, other] = [0x811c9dc5, text.length];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    one = Math.imul(one ^ code, 0x01000193);
    other = Math.imul(other + code, 0x5bd1e995);
    other ^= other >>> 15;
  }
  return `${(one >>> 0).toString(36)}-${(other >>> 0).toString(36)}`;
}

export const findId = (item: unknown): unknown =>
  isRecord(item) ? Object.entries(item).find(([name]) => ID.test(name))?.[1] : undefined;

export function markItem(item: unknown): Mark {
  const [id, content] = [findId(item), digest(item)];
  // In a mixed list, each kind of record may have its own ids.
  const kind = isRecord(item) && (item.type ?? item.kind ?? item.object);
  return { identity: id === undefined ? content : digest([kind, id]), content };
}

/**
 * The positions of a page's items that came before. A list that has grown starts a page with the
 * end of the one before. Elsewhere an equal item may be real, unless the list is known to `shift`.
 */
export function findRepeats(marks: Mark[], recent: Mark[], shifts: boolean): Set<number> {
  const identities = new Set(recent.map(({ identity }) => identity));
  const contents = new Set(recent.map(({ content }) => content));
  const end = marks.findIndex(({ identity }) => identity === recent.at(-1)?.identity) + 1;
  const lead = [...marks.keys()].slice(Math.max(end - recent.length, 0), end);
  const overlap = lead.every((index) => identities.has(marks[index]?.identity ?? '')) ? lead : [];
  const equal = marks.flatMap(({ content }, index) => (contents.has(content) ? index : []));
  const repeats = shifts || equal.length === marks.length ? equal : [];
  return new Set([...overlap, ...repeats]);
}
