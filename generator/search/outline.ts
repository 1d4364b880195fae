// A short sketch of what a capability returns: enough for a model to write a JMESPath filter.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import {
  branchesOf,
  type Definitions,
  propertiesOf,
  typesOf,
} from '../../runtime/core/schema/walk.js';
import { perCapability } from '../memo.js';
import { type AppModel, capabilitiesOf, exposedOf } from '../model/model.js';

const MAX_OUTLINE_LENGTH = 1500;
const MAX_OUTLINE_DEPTH = 4;

/** An object takes one level of `depth`, and a list half of one. */
type Sketcher = (schema: JsonSchema, depth: number) => string;

function createSketcher(definitions: Definitions): Sketcher {
  // Most replies are built from the same few definitions.
  const known = new Map<unknown, string[]>();
  const draw = (schema: JsonSchema, depth: number): string => {
    const items = branchesOf(schema, definitions).find((branch) => branch.items)?.items;
    if (items) return depth === 0 ? '[…]' : `[${sketch(items, depth - 0.5)}]`;
    const properties = [...propertiesOf(schema, definitions)];
    if (properties.length === 0)
      return [...typesOf(schema, definitions)].filter((type) => type !== 'null').join('|') || 'any';
    if (depth < 1) return '{…}';
    return `{${properties.map(([name, property]) => `${name}: ${sketch(property, Math.floor(depth) - 1)}`).join(', ')}}`;
  };
  const sketch = (schema: JsonSchema, depth: number): string => {
    const drawn = known.get(schema.$ref ?? schema) ?? [];
    known.set(schema.$ref ?? schema, drawn);
    drawn[depth * 2] ??= draw(schema, depth).slice(0, MAX_OUTLINE_LENGTH + 1);
    return drawn[depth * 2] ?? '';
  };
  return sketch;
}

const outlineOf = perCapability(({ signature }, sketch: Sketcher): string | undefined => {
  const { output } = signature();
  if (!output) return undefined;
  let best = '';
  for (let depth = 1.5; depth < MAX_OUTLINE_DEPTH + 1; depth++) {
    const drawn = sketch(output, depth);
    if (drawn === best) break;
    // A cut outline that names an envelope's items says more than a whole one that does not.
    if (drawn.length > MAX_OUTLINE_LENGTH)
      return best.length > MAX_OUTLINE_LENGTH / 8
        ? best
        : `${drawn.slice(0, drawn.lastIndexOf(', '))}, …`;
    best = drawn;
  }
  return best;
});

export function declareOutlines(model: AppModel): Record<string, string> {
  const sketch = createSketcher(model.outputDefinitions);
  const outlines = exposedOf(capabilitiesOf(model), 'mcp').map((capability) => [
    capability.id,
    outlineOf(capability, sketch),
  ]);
  return Object.fromEntries(outlines.filter(([, outline]) => outline));
}
