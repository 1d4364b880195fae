// Moving through a schema. Keys under `properties` are names, never keywords, so every walk goes
// through here.
import type { JsonSchema } from '../declarations.js';
import { getJsonType, isEqualJson, isRecord } from '../json.js';

/** The keywords that hold schemas, and in what form. */
const HOLDS = new Map<string, 'one' | 'list' | 'map'>([
  ['items', 'one'],
  ['additionalProperties', 'one'],
  ['unevaluatedProperties', 'one'],
  ['unevaluatedItems', 'one'],
  ['propertyNames', 'one'],
  ['contains', 'one'],
  ['not', 'one'],
  ['if', 'one'],
  ['then', 'one'],
  ['else', 'one'],
  ['allOf', 'list'],
  ['anyOf', 'list'],
  ['oneOf', 'list'],
  ['prefixItems', 'list'],
  ['properties', 'map'],
  ['patternProperties', 'map'],
  ['dependentSchemas', 'map'],
]);
const PREFIX = '#/$defs/';

/**
 * Finds a shared definition. Names match `[A-Za-z0-9_.-]+`, so they need no escaping in a `$ref`.
 */
export type Definitions = (name: string) => JsonSchema | undefined;

export const referenceTo = (name: string): string => PREFIX + name;
export const referencedName = (reference: string): string => reference.slice(PREFIX.length);

/** A copy of `schema` with each schema directly inside it replaced. */
export function mapChildren(
  schema: JsonSchema,
  change: (child: JsonSchema, keyword: string) => JsonSchema,
): JsonSchema {
  const copy = { ...schema };
  const changeOne = (child: unknown, keyword: string): unknown =>
    isRecord(child) ? change(child, keyword) : child;
  for (const keyword in schema) {
    const holds = HOLDS.get(keyword);
    if (!holds) continue;
    const value = schema[keyword];
    if (holds === 'one') copy[keyword] = changeOne(value, keyword);
    else if (holds === 'list' && Array.isArray(value))
      copy[keyword] = value.map((child) => changeOne(child, keyword));
    else if (holds === 'map' && isRecord(value)) {
      // A spread makes even `__proto__` an own key, which can then be assigned like any other.
      const named = { ...value };
      for (const name of Object.keys(named)) named[name] = changeOne(named[name], keyword);
      copy[keyword] = named;
    }
  }
  return copy;
}

export function listChildren(schema: JsonSchema): JsonSchema[] {
  const children: JsonSchema[] = [];
  for (const keyword in schema) {
    const holds = HOLDS.get(keyword);
    if (!holds) continue;
    const value = schema[keyword];
    for (const child of holds === 'one' ? [value] : Object.values(value ?? {}))
      if (isRecord(child)) children.push(child);
  }
  return children;
}

/** The shared definitions that `roots` lead to, sorted by name. */
export function reachableDefinitions(
  roots: JsonSchema[],
  definitions: Definitions,
): Record<string, JsonSchema> {
  const found = new Map<string, JsonSchema>();
  const pending = [...roots];
  for (let schema = pending.pop(); schema; schema = pending.pop()) {
    for (const child of listChildren(schema)) pending.push(child);
    const name = schema.$ref && referencedName(schema.$ref);
    if (!name || found.has(name)) continue;
    const definition = definitions(name) ?? {};
    found.set(name, definition);
    pending.push(definition);
  }
  return Object.fromEntries([...found].sort(([one], [other]) => (one < other ? -1 : 1)));
}

/**
 * `schema` and every schema that applies to the same value through `$ref`, `allOf`, `anyOf` and
 * `oneOf`.
 */
export function listBranches(schema: JsonSchema, definitions: Definitions): JsonSchema[] {
  if (!schema.$ref && !schema.allOf && !schema.anyOf && !schema.oneOf) return [schema];
  const branches = new Set([schema]);
  for (const { $ref, allOf = [], anyOf = [], oneOf = [] } of branches) {
    const target = $ref && definitions(referencedName($ref));
    if (target) branches.add(target);
    for (const branch of [...allOf, ...anyOf, ...oneOf]) branches.add(branch);
  }
  return [...branches];
}

/**
 * The properties that any branch of `schema` declares. The first branch to name one describes it.
 */
export function listProperties(
  schema: JsonSchema,
  definitions: Definitions,
): Map<string, JsonSchema> {
  const properties = new Map<string, JsonSchema>();
  for (const branch of listBranches(schema, definitions)) {
    for (const [name, property] of Object.entries(branch.properties ?? {}))
      if (!properties.has(name)) properties.set(name, property);
  }
  return properties;
}

/** The JSON types that any branch of `schema` names or implies. Empty means that it names none. */
export function listTypes(schema: JsonSchema, definitions: Definitions): Set<string> {
  const types = new Set<string>();
  for (const branch of listBranches(schema, definitions)) {
    const { type } = branch;
    const choices = findChoices(branch);
    if (type) for (const each of typeof type === 'string' ? [type] : type) types.add(each);
    else if (choices)
      for (const value of choices)
        types.add(Number.isInteger(value) ? 'integer' : getJsonType(value));
    else if (branch.properties) types.add('object');
    else if (branch.items) types.add('array');
  }
  return types;
}

export const FILE_SCHEMA: JsonSchema = {
  type: 'object',
  'x-file': true,
  properties: {
    base64: { type: 'string', description: "The file's bytes, in base64." },
    filename: { type: 'string' },
    contentType: { type: 'string' },
  },
  required: ['base64'],
  additionalProperties: false,
};

/** A file that may be given by its path. That it has a path or bytes is checked as it is read. */
export const allowPath = (
  { required, ...file }: JsonSchema,
  path: JsonSchema = { type: 'string' },
): JsonSchema => ({
  ...file,
  properties: { path, ...file.properties },
});

export function holdsFile(schema: JsonSchema, definitions: Definitions): boolean {
  const holds = (each: JsonSchema): boolean =>
    each['x-file'] === true || listChildren(each).some(holds);
  return holds(schema) || Object.values(reachableDefinitions([schema], definitions)).some(holds);
}

export const listAlternatives = (schema: JsonSchema): JsonSchema[] => [
  ...(schema.anyOf ?? []),
  ...(schema.oneOf ?? []),
];

/** The only values that the schema allows, if it lists them. */
export function findChoices(schema: JsonSchema): unknown[] | undefined {
  if (!('const' in schema)) return schema.enum;
  return (schema.enum ?? [schema.const]).filter((choice) => isEqualJson(choice, schema.const));
}
