// Searches the values of a call's arguments.

export type Path = (string | number)[];

/** Where a list or an object was found. The root has no place. */
type Place = { step: string | number; holder: unknown } | undefined;

/**
 * The path to a key or a string in `root` that fits. The arguments may not have been validated
 * yet, so it copes with any depth, and with cycles.
 */
export function findText(
  root: unknown,
  pattern: { test(text: string): boolean },
): Path | undefined {
  const fits = (value: unknown): boolean => typeof value === 'string' && pattern.test(value);
  if (fits(root)) return [];
  const places = new Map<unknown, Place>([[root, undefined]]);
  for (const holder of places.keys()) {
    if (typeof holder !== 'object' || holder === null || ArrayBuffer.isView(holder)) continue;
    for (const [step, value] of Array.isArray(holder) ? holder.entries() : Object.entries(holder)) {
      if (typeof value === 'object' && !places.has(value)) places.set(value, { step, holder });
      if (!fits(step) && !fits(value)) continue;
      const path = [step];
      for (let at = places.get(holder); at; at = places.get(at.holder)) path.push(at.step);
      return path.reverse();
    }
  }
  return undefined;
}
