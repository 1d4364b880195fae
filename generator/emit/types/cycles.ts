// tsc refuses an alias that reaches itself with no property or array between, as a parent does that
// lists its subtypes.
import type { JsonSchema } from '../../../runtime/core/declarations.js';
import { listParts } from '../../../runtime/core/schema/flatten.js';
import { type Definitions, listBranches } from '../../../runtime/core/schema/walk.js';
import { toShape, UNKNOWN, type View } from './shape.js';

/**
 * Whether `start` reaches `goal` by references that are not merged with anything, which stay in the
 * printed type.
 */
function leadsByName(
  start: JsonSchema,
  goal: JsonSchema,
  definitions: Definitions,
  view: View,
): boolean {
  const reached = new Set([start]);
  const reference = (name: string, isMerged: boolean): JsonSchema => {
    if (!isMerged) reached.add(definitions(name) ?? UNKNOWN);
    return UNKNOWN;
  };
  for (const schema of reached) toShape(schema, { ...view, inner: view, reference });
  return reached.has(goal);
}

/**
 * On a cycle through `definition`, a subtype takes its parent's own properties in place of its
 * name. What is left of one is `unknown`.
 */
export function createInnerView(
  definition: JsonSchema,
  definitions: Definitions,
  view: View,
): View {
  const reference = (name: string, isMerged: boolean): JsonSchema => {
    const target = definitions(name) ?? UNKNOWN;
    if (!listBranches(target, definitions).includes(definition))
      return view.reference(name, isMerged);
    if (!isMerged)
      return leadsByName(target, definition, definitions, view)
        ? UNKNOWN
        : view.reference(name, isMerged);
    return toShape(
      { allOf: listParts(target, definitions).map(({ $ref, allOf, anyOf, oneOf, ...own }) => own) },
      view,
    );
  };
  return { ...view, reference, inner: view };
}
