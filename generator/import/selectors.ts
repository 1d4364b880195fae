// Which operations the manifest's selectors and override keys mean.
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { ApiManifest, Locate, OperationOverride, Selector } from '../manifest/format.js';
import { pathPattern } from '../naming/route.js';
import type { Operation } from '../openapi/document.js';
import type { Problem } from '../problems.js';
import type { ApiLock } from './lock.js';

export interface Selectable {
  operation: Operation;
  /** Its pinned id, then the manifest's new id if there is one. */
  ids: string[];
}

export interface Override {
  /** As the manifest spells it. */
  key: string;
  settings: OperationOverride;
}

/** `*` stands for any text, slashes and dots included. */
function matchesGlob(glob: string, text: string): boolean {
  const [first = '', ...parts] = glob.split('*');
  const last = parts.pop();
  if (last === undefined) return text === glob;
  let end = first.length;
  for (const part of parts) {
    const start = text.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return text.startsWith(first) && text.slice(end).endsWith(last);
}

const VALUES: Record<keyof Selector, (item: Selectable) => string[]> = {
  tag: ({ operation }) => operation.tags,
  path: ({ operation }) => [operation.path],
  method: ({ operation }) => [operation.method],
  id: ({ ids }) => ids,
};

function matches(key: keyof Selector, wanted: string, item: Selectable): boolean {
  const comparable = (text: string): string =>
    key === 'path' ? pathPattern(text) : text.normalize().toLowerCase();
  return VALUES[key](item).some((value) => matchesGlob(comparable(wanted), comparable(value)));
}

/** The items that `include` admits and `exclude` does not remove. */
export function select<Item extends Selectable>(
  items: Item[],
  manifest: ApiManifest,
  locate: Locate | undefined,
  problems: Problem[],
): Item[] {
  const matchedBy = (list: 'include' | 'exclude'): Set<Item> =>
    new Set(
      manifest[list]?.flatMap((selector, index) => {
        const conditions = Object.entries(selector) as [keyof Selector, string][];
        const found = items.filter((item) =>
          conditions.every(([key, wanted]) => matches(key, wanted, item)),
        );
        if (found.length > 0) return found;
        const [key, wanted = ''] =
          conditions.find(([key, wanted]) => !items.some((item) => matches(key, wanted, item))) ??
          [];
        const message = key
          ? `No operation has the ${key} "${wanted}".${didYouMean(wanted, items.flatMap(VALUES[key])) || ' Correct or remove this selector.'}`
          : 'No operation fits all the keys of this selector. Remove one, or make it a selector of its own.';
        problems.push({ place: key ? locate?.(list, index, key) : locate?.(list, index), message });
        return [];
      }),
    );
  const [included, excluded] = [matchedBy('include'), matchedBy('exclude')];
  return items.filter((item) => (!manifest.include || included.has(item)) && !excluded.has(item));
}

const asOperationKey = (key: string): string =>
  key.replace(/^([A-Za-z]+)\s+/, (_, method: string) => `${method.toUpperCase()} `);

/** Each override by its operation's key. `ids` has the pinned id of every operation in the document, by key. */
export function findOverrides(
  ids: Map<string, string>,
  pins: ApiLock,
  manifest: ApiManifest,
  locate: Locate | undefined,
  problems: Problem[],
): Map<string, Override> {
  const overrides = new Map<string, Override>();
  const entries = Object.entries(manifest.operations ?? {});
  if (entries.length === 0) return overrides;

  const byName = new Map<string, string | undefined>();
  // A key keeps its meaning when a placeholder is renamed, unless two paths then look alike.
  for (const key of ids.keys())
    byName.set(pathPattern(key), byName.has(pathPattern(key)) ? undefined : key);
  for (const [key, id] of ids) byName.set(key, key).set(id, key);

  for (const [name, settings] of entries) {
    const key = byName.get(asOperationKey(name)) ?? byName.get(pathPattern(asOperationKey(name)));
    const earlier = key && overrides.get(key);
    if (key && !earlier) {
      overrides.set(key, { key: name, settings });
      continue;
    }
    const renamer = earlier
      ? earlier.key
      : entries.find(([other, { id }]) => id === name && other !== name)?.[0];
    // The nearest name is bad advice for an operation that is gone, since it would move an approval to another.
    const gone = Object.keys(pins).find((key) => key === name || pins[key]?.id === name);
    const advice = gone
      ? ` ${gone} is no longer in it, so remove this entry.`
      : didYouMean(name, [...ids].flat());
    const message = renamer
      ? `"${name}" and "${renamer}" are the same operation. Put all its settings under "${renamer}".`
      : `"${name}" matches no operation in the document.${advice || ' Correct or remove this entry.'}`;
    problems.push({ place: locate?.('operations', name), message });
  }
  return overrides;
}
