// Moving through a schema. Keys under `properties` are names, never keywords, so every walk goes through here.
import type { JsonSchema } from '../declarations.js';
import { isRecord } from '../json.js';

const SINGLE = new Set([
  'items',
  'additionalProperties',
  'unevaluatedProperties',
  'unevaluatedItems',
  'propertyNames',
  'contains',
  'not',
  'if',
  'then',
  'else',
]);
const LISTED = new Set(['allOf', 'anyOf', 'oneOf', 'prefixItems']);
const NAMED = new Set(['properties', 'patternProperties', 'dependentSchemas']);
const PREFIX = '#/$defs/';

/** Finds a shared definition. Names match `[A-Za-z0-9_.-]+`, so they need no escaping in a `$ref`. */
export type Definitions = (name: string) => JsonSchema | undefined;

export const referenceTo = (name: string): string => PREFIX + name;
export const referencedName = (reference: string): string => reference.slice(PREFIX.length);

/** A copy of `schema` with each schema directly inside it replaced. */
export function mapChildren(
  schema: JsonSchema,
  change: (child: JsonSchema, keyword: string) => JsonSchema,
): JsonSchema {
  const copy = { ...schema };
  for (const keyword in schema) {
    const value = schema[keyword];
    const changeOne = (child: unknown): unknown =>
      isRecord(child) ? change(child, keyword) : child;
    if (SINGLE.has(keyword)) copy[keyword] = changeOne(value);
    else if (LISTED.has(keyword) && Array.isArray(value)) copy[keyword] = value.map(changeOne);
    else if (NAMED.has(keyword) && isRecord(value))
      copy[keyword] = Object.fromEntries(
        Object.entries(value).map(([name, child]) => [name, changeOne(child)]),
      );
  }
  return copy;
}

export function childrenOf(schema: JsonSchema): JsonSchema[] {
  const children: unknown[] = [];
  for (const keyword in schema) {
    const value = schema[keyword];
    if (SINGLE.has(keyword)) children.push(value);
    else if (LISTED.has(keyword) || NAMED.has(keyword))
      for (const child of Object.values(value ?? {})) children.push(child);
  }
  return children.filter(isRecord);
}

/** The shared definitions that `roots` lead to, sorted by name. */
export function reachableDefinitions(
  roots: JsonSchema[],
  definitions: Definitions,
): Record<string, JsonSchema> {
  const found = new Map<string, JsonSchema>();
  const pending = [...roots];
  for (let schema = pending.pop(); schema; schema = pending.pop()) {
    for (const child of childrenOf(schema)) pending.push(child);
    const name = schema.$ref && referencedName(schema.$ref);
    if (!name || found.has(name)) continue;
    const definition = definitions(name) ?? {};
    found.set(name, definition);
    pending.push(definition);
  }
  return Object.fromEntries([...found].sort(([one], [other]) => (one < other ? -1 : 1)));
}

/** `schema` and every schema that applies to the same value through `$ref`, `allOf`, `anyOf` and `oneOf`. */
export function branchesOf(schema: JsonSchema, definitions: Definitions): JsonSchema[] {
  const branches = new Set([schema]);
  for (const { $ref, allOf = [], anyOf = [], oneOf = [] } of branches) {
    const target = $ref && definitions(referencedName($ref));
    if (target) branches.add(target);
    for (const branch of [...allOf, ...anyOf, ...oneOf]) branches.add(branch);
  }
  return [...branches];
}

/** The properties that any branch of `schema` declares. The first branch to name one describes it. */
export function propertiesOf(
  schema: JsonSchema,
  definitions: Definitions,
): Map<string, JsonSchema> {
  const properties = new Map<string, JsonSchema>();
  for (const branch of branchesOf(schema, definitions)) {
    for (const [name, property] of Object.entries(branch.properties ?? {}))
      if (!properties.has(name)) properties.set(name, property);
  }
  return properties;
}

/** The JSON types that any branch of `schema` names or implies. Empty means that it names none. */
export function typesOf(schema: JsonSchema, definitions: Definitions): Set<string> {
  const typeOfValue = (value: unknown): string =>
    value === null
      ? 'null'
      : Array.isArray(value)
        ? 'array'
        : Number.isInteger(value)
          ? 'integer'
          : typeof value;
  return new Set(
    branchesOf(schema, definitions).flatMap((branch) => {
      if (branch.type) return branch.type;
      if (branch.enum || 'const' in branch) return (branch.enum ?? [branch.const]).map(typeOfValue);
      return branch.properties ? 'object' : branch.items ? 'array' : [];
    }),
  );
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

export const alternativesOf = (schema: JsonSchema): JsonSchema[] => [
  ...(schema.anyOf ?? []),
  ...(schema.oneOf ?? []),
];

export const choicesOf = (schema: JsonSchema): unknown[] | undefined =>
  'const' in schema ? [schema.const] : schema.enum;
