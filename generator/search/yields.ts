// Which identifiers a capability's reply holds.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import {
  type Definitions,
  listBranches,
  listProperties,
  referencedName,
} from '../../runtime/core/schema/walk.js';
import { findKinds, findPathKinds, type Searchable } from './kinds.js';

/** Weights by kind. */
type Found = Map<string, number>;

const MAX_LOOK_DEPTH = 4;
const MAIN = 1;
const ALONG = 0.4;
/** Stands for a thing whose schema has no name, until its position gives it one. */
const UNNAMED = '';
const OWN_IDENTIFIER = /^(?:id|uuid|guid|sid|gid|pk|key|slug|name|login|sha)$/i;

function keep(found: Found, kinds: string[], weight: number): void {
  for (const kind of kinds) found.set(kind, Math.max(weight, found.get(kind) ?? 0));
}

export function createYieldFinder(
  definitions: Definitions,
): (capability: Searchable) => Record<string, number> {
  // Most replies are built from the same few definitions.
  const known = new Map<unknown, Found[]>();

  const explore = (schema: JsonSchema, depth: number): Found => {
    const found: Found = new Map();
    const branches = listBranches(schema, definitions);
    const properties = listProperties(schema, definitions);
    const isThing = [...properties.keys()].some((field) => OWN_IDENTIFIER.test(field));
    if (isThing) {
      const names = branches.flatMap(({ $ref, title }) =>
        $ref ? referencedName($ref) : (title ?? []),
      );
      const kinds = names.slice(0, 4).flatMap(findKinds);
      keep(found, kinds.length > 0 ? kinds : [UNNAMED], MAIN);
    }
    if (depth === 0) return found;
    for (const { items } of branches)
      if (items) for (const [kind, weight] of look(items, depth - 1)) keep(found, [kind], weight);
    for (const [field, property] of properties) {
      for (const [kind, weight] of look(property, depth - 1)) {
        const named = kind === UNNAMED && findKinds(field).length > 0 ? findKinds(field) : [kind];
        if (!isThing) keep(found, named, weight);
        else if (weight === MAIN && named[0] !== UNNAMED) keep(found, named, ALONG);
      }
    }
    return found;
  };
  const look = (schema: JsonSchema, depth: number): Found => {
    if (/^(?:string|integer|number|boolean)$/.test(`${schema.type}`)) return new Map();
    const byDepth = known.get(schema.$ref ?? schema) ?? [];
    known.set(schema.$ref ?? schema, byDepth);
    byDepth[depth] ??= explore(schema, depth);
    return byDepth[depth];
  };

  return (capability) => {
    const { output } = capability;
    const found = new Map(output ? look(output, MAX_LOOK_DEPTH) : []);
    // The path says what the reply is about, unless the reply's own names do.
    const isExplained = !found.delete(UNNAMED) && [...found.values()].includes(MAIN);
    keep(found, findPathKinds(capability), isExplained ? ALONG : MAIN);
    return Object.fromEntries(found);
  };
}
