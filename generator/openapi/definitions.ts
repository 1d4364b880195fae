// The schemas that references lead to, each under a name that depends only on where it stands.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { once } from '../../runtime/core/once.js';
import {
  type Definitions,
  listChildren,
  mapChildren,
  referencedName,
  referenceTo,
} from '../../runtime/core/schema/walk.js';
import { fingerprint } from '../fingerprint.js';
import { createDirections, type Directions } from './direction.js';
import { findNamedSchemas, isParent, listSubtypeSchemas, type Refer } from './discriminator.js';
import type { DocumentNode } from './document-node.js';
import { readSchema } from './schema.js';

/** The keywords whose schemas apply to the same value as their parent. */
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas'];
const AS_PARENT = '.base';
/** Each link of a chain is merged with all those below it, so the work grows faster than it. */
const MAX_CHAIN_LENGTH = 100;
const TOO_LONG = `This schema builds on a chain of over ${MAX_CHAIN_LENGTH} others, through allOf, anyOf, oneOf or $ref. Merge some of them.`;

export type DocumentSchemas = Directions<DocumentNode>;

function nameDefinition(node: DocumentNode): string {
  const { address, key, file } = node;
  const isPlain = /^[\w.-]+$/.test(key) && !key.endsWith(AS_PARENT) && key !== '__proto__';
  if (isPlain && findNamedSchemas(node.top).at(key).address === address) return key;
  const words = (key || file.name.replace(/^.*\/|\.\w+$/g, ''))
    .replace(/[^\w.-]+/g, '_')
    .replace(/^_+|_+$/g, '');
  return `${words || 'schema'}_${fingerprint(address)}`;
}

function readDefinition(node: DocumentNode, refer: Refer, asParent: boolean): JsonSchema {
  const own = readSchema(node, refer, 'named');
  const { anyOf, oneOf, ...inherited } = own;
  if (asParent) return node.has('oneOf') || node.has('anyOf') ? inherited : own;
  const subtypes = listSubtypeSchemas(node, refer);
  const { description, type } = own;
  const nothing = [type].flat().includes('null') ? [{ type: 'null' }] : [];
  return subtypes ? { ...(description && { description }), anyOf: [...subtypes, ...nothing] } : own;
}

function listNamesInPlace(schema: JsonSchema): string[] {
  const keywords = IN_PLACE.filter((keyword) => keyword in schema);
  const below = keywords.flatMap((keyword) => listChildren({ [keyword]: schema[keyword] }));
  const own = schema.$ref ? [referencedName(schema.$ref)] : [];
  return [...own, ...below.flatMap(listNamesInPlace)];
}

/** A schema that leads back to itself without going deeper into the value would hang a validator. */
function cutLoops(name: string, node: DocumentNode, find: Definitions): JsonSchema {
  const leadsBack = (start: string): boolean => {
    const depths = new Map([[start, 1]]);
    for (const [other, depth] of depths) {
      if (depth > MAX_CHAIN_LENGTH) node.refuse(TOO_LONG);
      for (const next of listNamesInPlace(find(other) ?? {}))
        if (!depths.has(next)) depths.set(next, depth + 1);
    }
    return depths.has(name);
  };
  const cut = (schema: JsonSchema): JsonSchema => {
    const copy = mapChildren(schema, (child, key) => (IN_PLACE.includes(key) ? cut(child) : child));
    if (copy.$ref && leadsBack(referencedName(copy.$ref))) {
      node.note('A schema is defined by itself, so that part of it is left open.');
      delete copy.$ref;
    }
    return copy;
  };
  return cut(find(name) ?? {});
}

/** A definition is read when it is first asked for. `prefix` opens its name. */
export function createDocumentSchemas(prefix: string): DocumentSchemas {
  const definitions = new Map<string, Record<'written' | 'finite', () => JsonSchema>>();
  const refer: Refer = (target, wantsParent) => {
    const asParent = wantsParent && isParent(target.resolved());
    const node = asParent ? target.resolved() : target;
    const name = prefix + nameDefinition(node) + (asParent ? AS_PARENT : '');
    if (!definitions.has(name))
      definitions.set(name, {
        written: once(() => readDefinition(node, refer, asParent)),
        finite: once(() => cutLoops(name, node, (other) => definitions.get(other)?.written())),
      });
    return { $ref: referenceTo(name) };
  };
  return createDirections(
    { read: (node) => readSchema(node, refer), find: (name) => definitions.get(name)?.finite() },
    `${prefix}merged_`,
  );
}
