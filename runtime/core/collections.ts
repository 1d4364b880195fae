// Lists by key. Node 20 has no Map.groupBy.

export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** For each key its last item, in the place of its first. */
export const distinctBy = <Item>(items: Item[], keyOf: (item: Item) => string): Item[] => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];

/** How often each text occurs, in the order of first mention. */
export function tally(texts: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

/** The same as entries, the commonest first. */
export const rankByCount = (texts: string[]): [text: string, count: number][] =>
  [...tally(texts)].sort(([, one], [, other]) => other - one);

/** The first of the texts that fit in `room` characters, each with a separator of `gap`. */
export function takeWithin(texts: string[], room: number, gap: number): string[] {
  return texts.filter(({ length }) => {
    room -= length + gap;
    return room >= 0;
  });
}
