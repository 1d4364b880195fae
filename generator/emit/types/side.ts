// The types of one side of a call: what callers give, what handlers receive, or what comes back.
import type { JsonSchema } from '../../../runtime/core/declarations.js';
import { type Definitions, reachableDefinitions } from '../../../runtime/core/schema/walk.js';
import { createMemo } from '../../memo.js';
import { typeNamesOf } from '../identifiers.js';
import { viewWithin } from './cycles.js';
import { commented, named, shapeOf, type View } from './shape.js';

/** `{name, shape}` as JSON, which is how it travels to the printer and is remembered there. */
export type Alias = string;

export interface Side {
  aliasOf(name: string, schema: JsonSchema): Alias;
  /** The shared definitions that the side's schemas lead to. */
  shared: Alias[];
}

export const alias = (name: string, shape: JsonSchema): Alias => JSON.stringify({ name, shape });

const aliases = createMemo<Alias>();

export function sideOf(
  roots: JsonSchema[],
  definitions: Definitions,
  suffix: string,
  how: Omit<View, 'reference'>,
): Side {
  const reached = reachableDefinitions(roots, definitions);
  const nameOf = typeNamesOf(Object.keys(reached), suffix);
  const view: View = { ...how, reference: (name) => named(nameOf(name)) };
  // The only names that depend on what else the app holds are those that end in a number.
  const settings = JSON.stringify([
    suffix,
    Object.keys(reached).flatMap((name) =>
      nameOf(name).endsWith(suffix) ? [] : [name, nameOf(name)],
    ),
  ]);
  const remembered = (name: string, schema: JsonSchema, shape: () => JsonSchema): Alias =>
    aliases(schema, name + settings, () => alias(name, shape()));
  return {
    aliasOf: (name, schema) => remembered(name, schema, () => shapeOf(schema, view)),
    shared: Object.entries(reached).map(([name, schema]) =>
      remembered(nameOf(name), schema, () =>
        commented(shapeOf(schema, viewWithin(schema, definitions, view)), schema.description),
      ),
    ),
  };
}
