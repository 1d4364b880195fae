// The Discriminator Object: spells out the subtypes of a schema, each with the value that selects
// it.
import { distinctBy, groupBy } from '../../runtime/core/collections.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { perObject } from '../memo.js';
import type { DocumentNode } from './document-node.js';

/**
 * Gives the `$ref` for a schema elsewhere. `asParent` asks for what its subtypes inherit, and not
 * the choice among them.
 */
export type Refer = (target: DocumentNode, asParent: boolean) => JsonSchema;

interface Subtype {
  node: DocumentNode;
  /** What selects it by the standard. */
  name: string;
  /** What selects it by the mapping. */
  values?: string[];
}

export const findNamedSchemas = (top: DocumentNode): DocumentNode =>
  top.has('swagger') ? top.get('definitions') : top.get('components').get('schemas');

const readProperty = (schema: DocumentNode): string | undefined =>
  schema.text('discriminator') ?? schema.at('discriminator').text('propertyName');

const listAlternatives = (schema: DocumentNode): DocumentNode[] =>
  ['oneOf', 'anyOf'].flatMap((keyword) => schema.at(keyword).children());

/** `schema` and all that it inherits through `allOf`, by address. */
function findAncestors(schema: DocumentNode): Map<string, DocumentNode> {
  const found = new Map([[schema.address, schema]]);
  for (const node of found.values())
    for (const part of [node.follow(), ...node.at('allOf').children()])
      if (part) found.set(part.address, part);
  return found;
}

const cacheHeirs = perObject<Map<string, Subtype[]>>();

/** The named schemas that inherit from `parent`. */
function listHeirs({ top, address }: DocumentNode): Subtype[] {
  const byAncestor = cacheHeirs(top.file, () => {
    const links = findNamedSchemas(top)
      .children()
      .flatMap((named) => {
        const node = named.resolved();
        const ancestors = node.has('allOf') ? [...findAncestors(node).keys()].slice(1) : [];
        return ancestors.map((ancestor) => ({ node, name: named.key, ancestor }));
      });
    return groupBy(links, ({ ancestor }) => ancestor);
  });
  return byAncestor.get(address) ?? [];
}

/** A mapping names a subtype by its name or by a reference. */
function findSubtype(entry: DocumentNode): DocumentNode | undefined {
  if (!entry.exists) return undefined;
  const named = findNamedSchemas(entry.top).at(String(entry.value));
  return (named.exists ? named : entry.follow(String(entry.value)))?.resolved();
}

/** The subtype for a value that selects no other, or that is absent. */
const findDefault = (schema: DocumentNode): DocumentNode | undefined =>
  findSubtype(schema.at('discriminator').at('defaultMapping'));

/** The subtypes that the mapping names, by address. */
function readMapping(schema: DocumentNode): Map<string, Subtype> {
  const mapping = new Map<string, Subtype>();
  for (const entry of schema.at('discriminator').at('mapping').children()) {
    const node = findSubtype(entry);
    if (!node) continue;
    const values = [...(mapping.get(node.address)?.values ?? []), entry.key];
    mapping.set(node.address, { node, name: node.key, values });
  }
  return mapping;
}

/** `branch`, with the value of `property` that selects its subtype. */
function select(branch: JsonSchema, { node, name, values }: Subtype, property: string): JsonSchema {
  const declared = [...findAncestors(node).values()]
    .map((part) => part.get('properties').get(property))
    .filter(({ exists }) => exists);
  const isPinned = declared.some((each) => each.has('const') || each.words('enum').length === 1);
  const isText = declared.every((each) => [undefined, 'string'].includes(each.words('type')[0]));
  const choices = declared.flatMap((each) => each.words('enum'));
  const given = values ?? [
    node.text('x-discriminator-value') ?? node.text('x-ms-discriminator-value') ?? name,
  ];
  const isExcluded = choices.length > 0 && !given.every((value) => choices.includes(value));
  if (isPinned || !isText || isExcluded) return branch;
  // By the standard a subtype's name selects it, but published APIs often differ, so only a mapping
  // is enforced.
  return {
    allOf: [branch],
    properties: { [property]: { type: 'string', [values ? 'enum' : 'examples']: given } },
  };
}

/** `branch`, for any value of `property` that selects none of `others`. */
function selectRest(branch: JsonSchema, others: Subtype[], property: string): JsonSchema {
  const taken = others.flatMap(({ values = [] }) => values);
  if (taken.length === 0) return branch;
  return { ...branch, not: { required: [property], properties: { [property]: { enum: taken } } } };
}

/** Adds the selecting value to each alternative of `schema`, which was read from `node`. */
export function discriminate(node: DocumentNode, schema: JsonSchema, refer: Refer): void {
  const property = readProperty(node);
  const keyword = schema.oneOf ? 'oneOf' : 'anyOf';
  if (!property || !schema[keyword]) return;
  const mapping = readMapping(node);
  const fallback = findDefault(node);
  schema[keyword] = schema[keyword].flatMap<JsonSchema>((branch, index) => {
    const written = node.at(keyword).at(String(index));
    const subtype = written.resolved();
    if (subtype.address === fallback?.address) return [];
    const name = written.reference?.split('/').at(-1);
    if (!name || subtype.dangles) return branch;
    return select(branch, { ...mapping.get(subtype.address), node: subtype, name }, property);
  });
  if (!fallback) return;
  mapping.delete(fallback.address);
  schema[keyword].push(selectRest(refer(fallback, true), [...mapping.values()], property));
}

/** Whether `schema` stands both for a choice among subtypes and for what they inherit. */
export function isParent(schema: DocumentNode): boolean {
  const alternatives = listAlternatives(schema);
  if (alternatives.length > 0)
    return alternatives.some((node) => node.reference && findAncestors(node).has(schema.address));
  if (readProperty(schema) === undefined) return false;
  const entries = schema.at('discriminator').at('mapping').children();
  return listHeirs(schema).length > 0 || entries.some(findSubtype);
}

/** The choice among the subtypes of a parent that does not list them itself. */
export function listSubtypeSchemas(parent: DocumentNode, refer: Refer): JsonSchema[] | undefined {
  const property = readProperty(parent);
  if (!property || listAlternatives(parent).length > 0 || !isParent(parent)) return undefined;
  const fallback = findDefault(parent);
  const all = [...listHeirs(parent), ...readMapping(parent).values()];
  const others = all.filter(({ node }) => node.address !== fallback?.address);
  const subtypes = distinctBy(others, ({ node }) => node.address);
  const branches = subtypes.map((each) => select(refer(each.node, true), each, property));
  if (!fallback && subtypes.some(({ node }) => node.address === parent.address)) return branches;
  // With no default, the parent stands for itself wherever the value selects no subtype.
  return [...branches, selectRest(refer(fallback ?? parent, true), subtypes, property)];
}
