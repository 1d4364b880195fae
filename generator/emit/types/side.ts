// The types of one side of a call: what callers give, what handlers receive, or what comes back.
import type { JsonSchema } from '../../../runtime/core/declarations.js';
import { type Definitions, reachableDefinitions } from '../../../runtime/core/schema/walk.js';
import { createTypeNamer } from '../identifiers.js';
import { createInnerView } from './cycles.js';
import { commented, named, toShape, type View } from './shape.js';

export interface Side {
  toShape(schema: JsonSchema): JsonSchema;
  /** The shared definitions that the side's schemas lead to, by their types' names. */
  shared: Record<string, JsonSchema>;
}

export function createSide(
  roots: JsonSchema[],
  definitions: Definitions,
  suffix: string,
  how: Omit<View, 'reference'>,
): Side {
  const reached = reachableDefinitions(roots, definitions);
  const nameType = createTypeNamer(Object.keys(reached), suffix);
  const view: View = { ...how, reference: (name) => named(nameType(name)) };
  const shared = Object.entries(reached).map(([name, schema]) => {
    const shape = toShape(schema, createInnerView(schema, definitions, view));
    return [nameType(name), commented(shape, schema.description)];
  });
  return { toShape: (schema) => toShape(schema, view), shared: Object.fromEntries(shared) };
}
