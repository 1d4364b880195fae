// What a manifest's selectors match, and what to say of one that matches nothing.
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { Locate, Selector } from '../manifest/format.js';
import { memoised } from '../memo.js';
import { pathPattern } from '../naming/route.js';
import type { Problem } from '../problems.js';

/** An imported operation or a hand-written capability. A handler has no method and no path. */
export interface Selectable {
  operation: { tags: string[]; method?: string; path?: string };
  /** Its pinned id, then the manifest's new id if there is one. */
  ids: string[];
}

type Key = keyof Selector;

const VALUES: Record<Key, (item: Selectable) => string[]> = {
  tag: ({ operation }) => operation.tags,
  path: ({ operation }) => (operation.path ? [operation.path] : []),
  method: ({ operation }) => (operation.method ? [operation.method] : []),
  id: ({ ids }) => ids,
};
const KEYS = Object.keys(VALUES) as Key[];

/** `*` stands for any text, slashes and dots included. */
function matchesGlob(glob: string, text: string): boolean {
  if (!glob.includes('*')) return text === glob;
  const [first = '', ...parts] = glob.split('*');
  const last = parts.pop() ?? '';
  let end = first.length;
  for (const part of parts) {
    const start = text.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return text.startsWith(first) && text.slice(end).endsWith(last);
}

const comparablePath = memoised(pathPattern);
const comparableWord = memoised((text) => text.normalize().toLowerCase());

function matchesValue(key: Key, wanted: string, item: Selectable): boolean {
  const comparable = key === 'path' ? comparablePath : comparableWord;
  return VALUES[key](item).some((value) => matchesGlob(comparable(wanted), comparable(value)));
}

const wantedBy = (selector: Selector, key: Key): string[] => [selector[key] ?? []].flat();

export const matches = (selector: Selector, item: Selectable): boolean =>
  KEYS.every(
    (key) =>
      selector[key] === undefined ||
      wantedBy(selector, key).some((wanted) => matchesValue(key, wanted, item)),
  );

/** A value that matches nothing is a misspelling, which would leave a safeguard switched off. */
export function checkSelector(selector: Selector, items: Selectable[], locate?: Locate): Problem[] {
  for (const key of KEYS) {
    const wanted = wantedBy(selector, key).find(
      (value) => !items.some((item) => matchesValue(key, value, item)),
    );
    if (wanted === undefined) continue;
    const advice =
      didYouMean(wanted, items.flatMap(VALUES[key])) || ' Correct or remove this selector.';
    return [{ place: locate?.(key), message: `No operation has the ${key} "${wanted}".${advice}` }];
  }
  const message =
    'No operation fits all the keys of this selector. Remove one, or make it a selector of its own.';
  return items.some((item) => matches(selector, item)) ? [] : [{ place: locate?.(), message }];
}
