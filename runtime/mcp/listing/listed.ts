// The schema that a client is shown: self-contained, in the keywords that every client takes, and
// small.
import type { JsonSchema } from '../../core/declarations.js';
import { demandedBy, flatten } from '../../core/schema/flatten.js';
import type { Definitions } from '../../core/schema/walk.js';
import { BRIEF, countBytes, FULL, typeOnly, WHOLE } from './listed-keywords.js';
import { Listing } from './listing.js';

const BUDGET_BYTES = 16_000;
const MAX_BYTES = 64_000;
/** A few words on an argument are worth going over the budget for. */
const ESSENTIAL_BYTES = 400;
const MAX_LEVELS = 24;
/** A required argument cannot be given without its fields, so they are worth much more. */
const REQUIRED_BYTES = 4000;
/** Ever more detail: each level first in brief, and then in full. */
const STEPS = [
  { levels: -1, fullness: BRIEF },
  ...Array.from({ length: MAX_LEVELS }, (_, levels) =>
    [BRIEF, FULL].map((fullness) => ({ levels, fullness })),
  ).flat(),
];
/** The step that first shows an argument's own fields. */
const FIELDS_STEP = 3;

type Entry = [name: string, schema: JsonSchema];

/**
 * Takes the arguments one step further at a time, the smallest first, for as long as there is room.
 * The required ones get their fields before the others grow.
 */
function deepen(
  sources: Entry[],
  required: string[],
  definitions: Definitions,
  frameBytes: number,
  budgetBytes: number,
): Entry[] {
  const all = sources.map(([name, source]) => {
    const listed = typeOnly(source, definitions);
    return { name, source, listed, size: countBytes(listed), step: -1, canGrow: true };
  });
  let used = all.reduce((sum, { size }) => sum + size, frameBytes);
  const grow = (argument: (typeof all)[number], step: number, essential: number): void => {
    const { levels, fullness } = STEPS[step] as (typeof STEPS)[number];
    const others = used - argument.size;
    const room = Math.min(Math.max(budgetBytes - others, essential), MAX_BYTES - others);
    const listing = new Listing(definitions, room, fullness);
    const listed = listing.write(argument.source, levels);
    const size = listing.overflowed ? Number.POSITIVE_INFINITY : countBytes(listed);
    if (size > room) {
      // A later step in brief may fit where one in full does not, and so may one that was skipped.
      argument.canGrow = fullness === FULL || essential === REQUIRED_BYTES;
      return;
    }
    used = others + size;
    Object.assign(argument, { listed, size, step, canGrow: listing.isCut });
  };
  for (const argument of all)
    if (required.includes(argument.name)) grow(argument, FIELDS_STEP, REQUIRED_BYTES);
  for (const [step, { levels, fullness }] of STEPS.entries()) {
    const growing = all.filter((argument) => argument.canGrow && argument.step < step);
    for (const argument of growing.sort((one, other) => one.size - other.size))
      grow(argument, step, levels <= 0 && fullness === BRIEF ? ESSENTIAL_BYTES : 0);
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
  const toRoot = (entries: Entry[]): JsonSchema => ({
    type: 'object',
    properties: Object.fromEntries(entries),
    ...(required.length > 0 && { required }),
    ...(additionalProperties === false && { additionalProperties }),
  });
  const listing = new Listing(definitions, budgetBytes, WHOLE);
  const whole = toRoot(sources.map(([name, source]) => [name, listing.write(source, MAX_LEVELS)]));
  if (!listing.overflowed && countBytes(whole) <= Math.min(budgetBytes, MAX_BYTES)) return whole;
  return toRoot(
    deepen(
      sources,
      required,
      definitions,
      countBytes(toRoot(sources.map(([name]) => [name, {}]))),
      budgetBytes,
    ),
  );
}
