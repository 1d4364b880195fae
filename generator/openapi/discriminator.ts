// The Discriminator Object: spells out the subtypes of a schema, each with the value that selects
// it.
import { distinctBy } from '../../runtime/core/collections.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { once } from '../../runtime/core/once.js';
import { DocumentNode } from './document-node.js';
import type { Refer } from './schema.js';

/** `schema` and all that it inherits through `allOf`, by address. */
function findAncestors(schema: DocumentNode): Map<string, DocumentNode> {
  const found = new Map([[schema.address, schema]]);
  for (const node of found.values()) {
    const parts = node.reference ? [node.file.sources.follow(node, node.reference)] : [];
    for (const part of [...parts, ...node.at('allOf').children()])
      if (part) found.set(part.address, part);
  }
  return found;
}

export function namedSchemas(top: DocumentNode): DocumentNode {
  return top.has('swagger') ? top.get('definitions') : top.get('components').get('schemas');
}

const readProperty = (schema: DocumentNode): string | undefined =>
  schema.text('discriminator') ?? schema.at('discriminator').text('propertyName');

const listAlternatives = (schema: DocumentNode): DocumentNode[] => [
  ...schema.at('oneOf').children(),
  ...schema.at('anyOf').children(),
];

/** A mapping names a subtype by its name or by a reference. */
function subtypeAt(node: DocumentNode): DocumentNode | undefined {
  if (!node.exists) return undefined;
  const { entry } = node.file.sources;
  const named = namedSchemas(new DocumentNode(entry.data, entry)).at(String(node.value));
  return (named.exists ? named : node.file.sources.follow(node, String(node.value)))?.resolved();
}

/** The subtype for a value that selects no other, or that is absent. */
const findDefault = (schema: DocumentNode): DocumentNode | undefined =>
  subtypeAt(schema.at('discriminator').at('defaultMapping'));

const unlessTaken = (branch: JsonSchema, property: string, taken: string[]): JsonSchema =>
  taken.length > 0
    ? { ...branch, not: { required: [property], properties: { [property]: { enum: taken } } } }
    : branch;

interface Subtype {
  node: DocumentNode;
  /** What selects it by the standard. */
  name: string;
  /** What selects it by the mapping. */
  values?: string[];
}

/** The subtypes that the mapping names, by address. */
function readMapping(schema: DocumentNode): Map<string, Subtype> {
  const mapping = new Map<string, Subtype>();
  for (const entry of schema.at('discriminator').at('mapping').children()) {
    const node = subtypeAt(entry);
    if (!node) continue;
    const values = [...(mapping.get(node.address)?.values ?? []), entry.key];
    mapping.set(node.address, { node, name: node.key, values });
  }
  return mapping;
}

function selected(
  branch: JsonSchema,
  { node: subtype, name, values }: Subtype,
  property: string,
): JsonSchema {
  const declared = [...findAncestors(subtype).values()]
    .map((part) => part.get('properties').get(property))
    .filter(({ exists }) => exists);
  const isPinned = declared.some((node) => node.has('const') || node.words('enum').length === 1);
  const isText = declared.every((node) => [undefined, 'string'].includes(node.words('type')[0]));
  const choices = declared.flatMap((node) => node.words('enum'));
  const given = values ?? [
    subtype.text('x-discriminator-value') ?? subtype.text('x-ms-discriminator-value') ?? name,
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

/** Adds the selecting value to each alternative of `schema`, which was read from `node`. */
export function discriminate(node: DocumentNode, schema: JsonSchema, refer: Refer): void {
  const property = readProperty(node);
  const keyword = schema.oneOf ? 'oneOf' : 'anyOf';
  if (!property || !schema[keyword]) return;
  const mapping = readMapping(node);
  const fallback = findDefault(node);
  const branches = schema[keyword].flatMap<JsonSchema>((branch, index) => {
    const written = node.at(keyword).at(String(index));
    const subtype = written.resolved();
    if (subtype.address === fallback?.address) return [];
    const name = written.reference?.split('/').at(-1);
    const values = mapping.get(subtype.address)?.values;
    return name && !subtype.dangles
      ? selected(branch, { node: subtype, name, values }, property)
      : branch;
  });
  const taken = [...mapping].flatMap(([address, { values = [] }]) =>
    address === fallback?.address ? [] : values,
  );
  if (fallback) branches.push(unlessTaken(refer(fallback, true), property, taken));
  schema[keyword] = branches;
}

export class Subtypes {
  /** The named schemas that inherit from each schema, by its address. */
  readonly #heirs: () => Map<string, Subtype[]>;

  readonly #parents = new Map<string, boolean>();

  constructor(top: DocumentNode) {
    this.#heirs = once(() => {
      const heirs = new Map<string, Subtype[]>();
      for (const named of namedSchemas(top).children()) {
        const heir = { node: named.resolved(), name: named.key };
        const ancestors = heir.node.has('allOf') ? [...findAncestors(heir.node).keys()] : [];
        for (const address of ancestors.slice(1))
          if (!heirs.get(address)?.push(heir)) heirs.set(address, [heir]);
      }
      return heirs;
    });
  }

  /** Whether `schema` stands both for a choice among subtypes and for what they inherit. */
  isParent(schema: DocumentNode): boolean {
    const { address } = schema;
    const isParent = this.#parents.get(address) ?? this.#hasHeirs(schema);
    this.#parents.set(address, isParent);
    return isParent;
  }

  /** The choice among the subtypes of a parent that does not list them itself. */
  choiceOf(parent: DocumentNode, refer: Refer): JsonSchema[] | undefined {
    const property = readProperty(parent);
    if (!property || listAlternatives(parent).length > 0 || !this.isParent(parent))
      return undefined;
    const fallback = findDefault(parent);
    const subtypes = this.#findSubtypes(parent).filter(
      ({ node }) => node.address !== fallback?.address,
    );
    const branches = subtypes.map((each) => selected(refer(each.node, true), each, property));
    if (!fallback && subtypes.some(({ node }) => node.address === parent.address)) return branches;
    // With no default, the parent stands for itself wherever the value selects no subtype.
    const taken = subtypes.flatMap(({ values = [] }) => values);
    return [...branches, unlessTaken(refer(fallback ?? parent, true), property, taken)];
  }

  #hasHeirs(schema: DocumentNode): boolean {
    const alternatives = listAlternatives(schema);
    if (alternatives.length > 0)
      return alternatives.some((node) => node.reference && findAncestors(node).has(schema.address));
    return readProperty(schema) !== undefined && this.#findSubtypes(schema).length > 0;
  }

  #findSubtypes(parent: DocumentNode): Subtype[] {
    const heirs = this.#heirs().get(parent.address) ?? [];
    return distinctBy([...heirs, ...readMapping(parent).values()], ({ node }) => node.address);
  }
}
