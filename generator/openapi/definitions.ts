// The schemas that references lead to, each under a name that depends only on where it stands.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import {
  listChildren,
  mapChildren,
  referencedName,
  referenceTo,
} from '../../runtime/core/schema/walk.js';
import { fingerprint } from '../fingerprint.js';
import { throwProblem } from '../problems.js';
import { Direction } from './direction.js';
import { namedSchemas, Subtypes } from './discriminator.js';
import type { DocumentNode } from './document-node.js';
import { type Refer, readSchema } from './schema.js';

/** The keywords whose schemas apply to the same value as their parent. */
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas'];
const AS_PARENT = '.base';
/**
 * Each link of a chain is merged with all those below it, so the work grows faster than the chain.
 */
const MAX_CHAIN_LENGTH = 100;
const TOO_LONG = `This schema builds on a chain of over ${MAX_CHAIN_LENGTH} others, through allOf, anyOf, oneOf or $ref. Merge some of them.`;

function namesInPlace(schema: JsonSchema): string[] {
  const keywords = IN_PLACE.filter((keyword) => keyword in schema);
  const below = keywords.flatMap((keyword) => listChildren({ [keyword]: schema[keyword] }));
  return [...(schema.$ref ? [referencedName(schema.$ref)] : []), ...below.flatMap(namesInPlace)];
}

export class DocumentSchemas {
  /** Schemas as a request holds them. */
  readonly input: Direction<DocumentNode>;
  /** Schemas as a reply holds them. */
  readonly output: Direction<DocumentNode>;
  readonly #prefix: string;
  readonly #named: DocumentNode;
  readonly #subtypes: Subtypes;
  readonly #names = new Map<DocumentNode, string>();
  readonly #nodes = new Map<string, { node: DocumentNode; asParent: boolean }>();
  readonly #written = new Map<string, JsonSchema>();
  readonly #finite = new Map<string, JsonSchema>();

  constructor(top: DocumentNode, prefix: string) {
    this.#prefix = prefix;
    this.#named = namedSchemas(top);
    this.#subtypes = new Subtypes(top);
    const source = {
      read: (node: DocumentNode) => readSchema(node, this.#refer),
      find: (name: string) => this.#find(name),
      prefix: `${prefix}merged_`,
    };
    this.input = new Direction(source, 'readOnly');
    this.output = new Direction(source, 'writeOnly');
  }

  readonly #refer: Refer = (target, wantsParent) => {
    const asParent = wantsParent && this.#subtypes.isParent(target.resolved());
    const node = asParent ? target.resolved() : target;
    const own = this.#names.get(node) ?? this.#makeName(node);
    this.#names.set(node, own);
    const name = asParent ? own + AS_PARENT : own;
    this.#nodes.set(name, { node, asParent });
    return { $ref: referenceTo(name) };
  };

  #makeName(node: DocumentNode): string {
    const { address, key, file } = node;
    if (
      /^[\w.-]+$/.test(key) &&
      !key.endsWith(AS_PARENT) &&
      key !== '__proto__' &&
      this.#named.at(key).address === address
    )
      return this.#prefix + key;
    const words = (key || file.name.replace(/^.*\/|\.\w+$/g, ''))
      .replace(/[^\w.-]+/g, '_')
      .replace(/^_+|_+$/g, '');
    return `${this.#prefix}${words || 'schema'}_${fingerprint(address)}`;
  }

  #read(name: string): JsonSchema | undefined {
    const known = this.#written.get(name);
    const found = this.#nodes.get(name);
    if (known || !found) return known;
    const { node, asParent } = found;
    const own = readSchema(node, this.#refer, 'named');
    const choice = asParent ? undefined : this.#subtypes.choiceOf(node, this.#refer);
    const { anyOf, oneOf, ...inherited } = own;
    const { description, type } = own;
    const nothing = [type].flat().includes('null') ? [{ type: 'null' }] : [];
    const schema = choice
      ? { ...(description && { description }), anyOf: [...choice, ...nothing] }
      : asParent && (node.has('oneOf') || node.has('anyOf'))
        ? inherited
        : own;
    this.#written.set(name, schema);
    return schema;
  }

  /**
   * A schema that leads back to itself without going deeper into the value would keep a validator
   * busy for ever.
   */
  #find(name: string): JsonSchema | undefined {
    const known = this.#finite.get(name);
    const written = known ?? this.#read(name);
    if (known || !written) return known;
    const node = this.#nodes.get(name)?.node;
    const leadsBack = (start: string): boolean => {
      const depths = new Map([[start, 1]]);
      for (const [other, depth] of depths) {
        if (depth > MAX_CHAIN_LENGTH) throwProblem(TOO_LONG, node?.place());
        for (const next of namesInPlace(this.#read(other) ?? {}))
          if (!depths.has(next)) depths.set(next, depth + 1);
      }
      return depths.has(name);
    };
    const cut = (schema: JsonSchema): JsonSchema => {
      const { $ref, ...rest } = mapChildren(schema, (child, keyword) =>
        IN_PLACE.includes(keyword) ? cut(child) : child,
      );
      return $ref && !leadsBack(referencedName($ref)) ? { $ref, ...rest } : rest;
    };
    const loops = namesInPlace(written).some(leadsBack);
    if (loops) node?.note('A schema is defined by itself, so that part of it is left open.');
    const schema = loops ? cut(written) : written;
    this.#finite.set(name, schema);
    return schema;
  }
}
