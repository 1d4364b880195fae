// One schema in place of a `$ref` and the parts of an `allOf`, for readers that need a value's own
// properties and type.
import type { JsonSchema } from '../declarations.js';
import { isRecord } from '../json.js';
import { type Definitions, referencedName } from './walk.js';

/**
 * `schema` and all that holds along with it through `$ref` and `allOf`. What is inherited comes
 * before what refines it.
 */
export function listParts(schema: JsonSchema, definitions: Definitions): JsonSchema[] {
  if (!schema.$ref && !schema.allOf) return [schema];
  const parts = new Set<JsonSchema>();
  const pending = [schema];
  for (let part = pending.pop(); part; part = pending.pop()) {
    if (parts.has(part)) continue;
    parts.add(part);
    const target = part.$ref && definitions(referencedName(part.$ref));
    pending.push(...(target ? [target] : []), ...(part.allOf ?? []));
  }
  return [...parts].reverse();
}

const both = (earlier: JsonSchema | undefined, later: JsonSchema): JsonSchema =>
  earlier ? { allOf: [earlier, later] } : later;

/** Where two parts contradict each other, the later one was meant to override. */
function common<T>(earlier: T[], later: T[]): T[] {
  const shared = later.filter((value) => earlier.includes(value));
  return shared.length > 0 ? shared : later;
}

function combine(keyword: string, earlier: unknown, later: unknown): unknown {
  if (keyword === 'properties') {
    const merged = new Map(Object.entries(earlier as Record<string, JsonSchema>));
    for (const [name, schema] of Object.entries(later as Record<string, JsonSchema>))
      merged.set(name, both(merged.get(name), schema));
    return Object.fromEntries(merged);
  }
  if (keyword === 'type') {
    const narrowed = [later]
      .flat()
      .map((type) =>
        type === 'number' && [earlier].flat().includes('integer') ? 'integer' : type,
      );
    const types = common([earlier].flat(), narrowed);
    return types.length === 1 ? types[0] : types;
  }
  if (keyword === 'required') return [...new Set([earlier, later].flat())];
  if (keyword === 'enum') return common(earlier as unknown[], later as unknown[]);
  if (keyword === 'items' && isRecord(earlier) && isRecord(later)) return both(earlier, later);
  if (/^(?:min|exclusiveMin)/.test(keyword)) return Math.max(Number(earlier), Number(later));
  return /^(?:max|exclusiveMax)/.test(keyword) ? Math.min(Number(earlier), Number(later)) : later;
}

const flattened = new WeakMap<Definitions, WeakMap<JsonSchema, JsonSchema>>();

/**
 * Has no `$ref` of its own. An `allOf` stays only to hold further unions, which cannot be merged.
 */
export function flatten(schema: JsonSchema, definitions: Definitions): JsonSchema {
  if (!schema.$ref && !schema.allOf) return schema;
  const known = flattened.get(definitions) ?? new WeakMap<JsonSchema, JsonSchema>();
  flattened.set(definitions, known);
  let flat = known.get(schema);
  if (flat) return flat;
  flat = {};
  const unions: JsonSchema[] = [];
  for (const { $ref, allOf, anyOf, oneOf, ...own } of listParts(schema, definitions)) {
    if (anyOf) unions.push({ anyOf });
    if (oneOf) unions.push({ oneOf });
    // Generators write `object` on any schema that they build, even on one that only wraps a list.
    const isFiller = own.type === 'object' && Object.keys(own.properties ?? {}).length === 0;
    if (isFiller && flat.type && ![flat.type].flat().includes('object')) {
      delete own.type;
      delete own.properties;
    }
    for (const [keyword, value] of Object.entries(own))
      flat[keyword] = keyword in flat ? combine(keyword, flat[keyword], value) : value;
  }
  Object.assign(flat, unions[0], unions.length > 1 && { allOf: unions.slice(1) });
  known.set(schema, flat);
  return flat;
}

/** The required properties that a caller must give. One with a default is filled in. */
export function demandedBy(schema: JsonSchema, definitions: Definitions): string[] {
  const { properties = {}, required = [] } = flatten(schema, definitions);
  return required.filter(
    (name) => flatten(properties[name] ?? {}, definitions).default === undefined,
  );
}
