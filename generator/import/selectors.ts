// Which operations the manifest's selectors and override keys mean.
import { didYouMean } from '../../runtime/core/suggestion.js';
import { within } from '../manifest/format.js';
import type { Layer } from '../model/flags.js';
import { checkSelector, matches, type Selectable } from '../model/selector.js';
import { pathPattern } from '../naming/route.js';
import type { Problem } from '../problems.js';
import type { ApiLock } from './lock.js';
import type { ImportOptions } from './outline.js';

/** Settings that hold no caller back. */
const NO_LIMITS = ['approved', 'id', 'title', 'description', 'keywords'];

/** The items that `include` admits and `exclude` does not remove. */
export function select<Item extends Selectable>(
  items: Item[],
  { manifest, locate }: ImportOptions,
  problems: Problem[],
): Item[] {
  for (const list of ['include', 'exclude'] as const)
    for (const [index, selector] of (manifest[list] ?? []).entries())
      problems.push(...checkSelector(selector, items, locate && within(locate, list, index)));
  const { include, exclude = [] } = manifest;
  return items.filter(
    (item) =>
      (include?.some((selector) => matches(selector, item)) ?? true) &&
      !exclude.some((selector) => matches(selector, item)),
  );
}

const asOperationKey = (key: string): string =>
  key.replace(/^([A-Za-z]+)\s+/, (_, method: string) => `${method.toUpperCase()} `);

/** Each override by its operation's key. `keys` are those of the document's operations. */
export function findOverrides(
  keys: string[],
  pins: ApiLock,
  { manifest, locate }: ImportOptions,
  problems: Problem[],
): Map<string, Layer> {
  const overrides = new Map<string, Layer & { name: string }>();
  const entries = Object.entries(manifest.operations ?? {});
  const ids = new Map(keys.map((key) => [key, pins[key]?.id as string]));
  const byName = new Map<string, string | undefined>();
  // A key keeps its meaning when a placeholder is renamed, unless two paths then look alike.
  for (const key of keys)
    byName.set(pathPattern(key), byName.has(pathPattern(key)) ? undefined : key);
  for (const [key, id] of ids) byName.set(key, key).set(id, key);

  for (const [name, settings] of entries) {
    const key = byName.get(asOperationKey(name)) ?? byName.get(pathPattern(asOperationKey(name)));
    const earlier = key && overrides.get(key);
    if (key && !earlier) {
      overrides.set(key, { name, settings, locate: locate && within(locate, 'operations', name) });
      continue;
    }
    const renamer = earlier
      ? earlier.name
      : entries.find(([other, { id }]) => id === name && other !== name)?.[0];
    // The nearest name is bad advice for an operation that is gone, since it would move an approval
    // to another.
    const gone = Object.keys(pins).find(
      (key) => key === asOperationKey(name) || pins[key]?.id === name,
    );
    const advice = gone
      ? ` ${gone} is no longer in it, so remove this entry, or move its settings to the operation that takes its place.`
      : didYouMean(name, [...ids].flat());
    const message = renamer
      ? `"${name}" and "${renamer}" are the same operation. Put all its settings under "${renamer}".`
      : `"${name}" matches no operation in the document.${advice || ' Correct or remove this entry.'}`;
    const isNeedless =
      gone && !renamer && Object.keys(settings).every((setting) => NO_LIMITS.includes(setting));
    const place = locate?.('operations', name);
    problems.push({ place, message, ...(isNeedless && { needlessEntry: name }) });
  }
  return overrides;
}
