// The schema that a client is shown: self-contained, in the keywords that every client takes, and
// small.
import type { JsonSchema } from '../declarations.js';
import { demandedBy, flatten } from './flatten.js';
import { BRIEF, FULL, sizeOf, typeOnly, WHOLE } from './listed-keywords.js';
import { Listing } from './listing.js';
import type { Definitions } from './walk.js';

const BUDGET_BYTES = 16_000;
const MAX_BYTES = 64_000;
/** A few words on an argument are worth going over the budget for. */
const ESSENTIAL_BYTES = 400;
const MAX_LEVELS = 24;
/** Ever more detail: each level first in brief, and then in full. */
const STEPS = [
  { levels: -1, fullness: BRIEF },
  ...Array.from({ length: MAX_LEVELS }, (_, levels) =>
    [BRIEF, FULL].map((fullness) => ({ levels, fullness })),
  ).flat(),
];

type Entry = [name: string, schema: JsonSchema];

/**
 * Takes all the arguments one step further at a time, the smallest first, for as long as there is
 * room.
 */
function deepen(
  sources: Entry[],
  definitions: Definitions,
  frameBytes: number,
  budgetBytes: number,
): Entry[] {
  const all = sources.map(([name, source]) => {
    const listed = typeOnly(source, definitions);
    return { name, source, listed, size: sizeOf(listed) };
  });
  let used = all.reduce((sum, { size }) => sum + size, frameBytes);
  let growing = all;
  for (const { levels, fullness } of STEPS) {
    const essential = levels <= 0 && fullness === BRIEF ? ESSENTIAL_BYTES : 0;
    growing = growing
      .toSorted((one, other) => one.size - other.size)
      .filter((argument) => {
        const others = used - argument.size;
        const room = Math.min(Math.max(budgetBytes - others, essential), MAX_BYTES - others);
        const listing = new Listing(definitions, room, fullness);
        const listed = listing.write(argument.source, levels);
        const size = listing.overflowed ? Number.POSITIVE_INFINITY : sizeOf(listed);
        // The next level in brief may fit where this one in full does not.
        if (size > room) return fullness === FULL;
        used = others + size;
        Object.assign(argument, { listed, size });
        return listing.isCut;
      });
  }
  return all.map(({ name, listed }) => [name, listed]);
}

/**
 * `schema` describes an object. Its properties all stay, and what lies deeper collapses until it
 * fits `budgetBytes`.
 */
export function listedSchema(
  schema: JsonSchema,
  definitions: Definitions,
  budgetBytes = BUDGET_BYTES,
): JsonSchema {
  const { properties = {}, additionalProperties } = flatten(schema, definitions);
  const required = demandedBy(schema, definitions);
  const sources = Object.entries(properties);
  const rootOf = (entries: Entry[]): JsonSchema => ({
    type: 'object',
    properties: Object.fromEntries(entries),
    ...(required.length > 0 && { required }),
    ...(additionalProperties === false && { additionalProperties }),
  });
  const listing = new Listing(definitions, budgetBytes, WHOLE);
  const whole = rootOf(sources.map(([name, source]) => [name, listing.write(source, MAX_LEVELS)]));
  if (!listing.overflowed && sizeOf(whole) <= Math.min(budgetBytes, MAX_BYTES)) return whole;
  return rootOf(
    deepen(sources, definitions, sizeOf(rootOf(sources.map(([name]) => [name, {}]))), budgetBytes),
  );
}
