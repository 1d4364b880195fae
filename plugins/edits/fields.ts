// What a request's schema says of the fields that a caller can write.
import {
  type Definitions,
  isRecord,
  type JsonSchema,
  listBranches,
  listProperties,
  listTypes,
} from '../../runtime/core/index.js';
import { findIdentifier, mapMembers, matchItems, type Path } from './tree.js';

/** Where a schema names no fields, these are taken to be the server's own. */
const SERVER_FIELD = /^(?:_?id|uu?id|_?links|self|etag|(?:creat|updat|modifi)ed_?(?:at|on|by))$/i;

/** As a sentence of its own, this says in words what `readOnly` says. */
const SAYS_FIXED = /(?:^|\.\s+)(?:Read-only|Output only|Cannot be updated)\.(?:\s|$)/;

export class Shape {
  readonly schema: JsonSchema;
  readonly properties: Map<string, JsonSchema>;
  readonly #definitions: Definitions;
  readonly #replyFields: string[];

  /** `replyFields` are those that only the reply's schema names. */
  constructor(schema: JsonSchema, definitions: Definitions, replyFields: string[] = []) {
    this.#replyFields = replyFields;
    this.schema = schema;
    this.properties = listProperties(schema, definitions);
    this.#definitions = definitions;
  }

  get #branches(): JsonSchema[] {
    return listBranches(this.schema, this.#definitions);
  }

  get items(): Shape {
    return new Shape(
      { anyOf: this.#branches.flatMap(({ items }) => (items ? [items] : [])) },
      this.#definitions,
    );
  }

  get default(): unknown {
    return this.#branches.find((branch) => 'default' in branch)?.default;
  }

  get required(): string[] {
    return this.#branches.flatMap(({ required }) => required ?? []);
  }

  member(key: string): Shape {
    const open = this.#branches.find(({ additionalProperties }) => isRecord(additionalProperties));
    return new Shape(
      this.properties.get(key) ?? (open?.additionalProperties as JsonSchema) ?? {},
      this.#definitions,
    );
  }

  /** A schema that names no type takes any. */
  takes(type: string): boolean {
    const types = listTypes(this.schema, this.#definitions);
    return types.size === 0 || types.has(type);
  }

  /** Whether a write that leaves the field out may lose its value. */
  isErasable(key: string): boolean {
    // Kubernetes' objects name their own type, and record who set each field.
    const isBookkeeping =
      key === 'managedFields' || (key === 'apiVersion' && this.properties.has('kind'));
    const description = this.properties.get(key)?.description ?? '';
    return this.isWritable(key) && !isBookkeeping && !SAYS_FIXED.test(description);
  }

  isWritable(key: string): boolean {
    if (this.properties.has(key)) return true;
    const isOpen =
      this.properties.size === 0 ||
      this.#branches.some((branch) => branch.additionalProperties || branch.patternProperties);
    return isOpen && !SERVER_FIELD.test(key) && !this.#replyFields.includes(key);
  }

  at(path: Path): Shape {
    return path.reduce((shape: Shape, key) => shape.member(key), this);
  }

  isWritableAt(path: Path): boolean {
    return path.every((key, depth) => this.at(path.slice(0, depth)).isWritable(key));
  }

  /** The part of a stored value that a request can carry. */
  pick(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.items.pick(item));
    if (!isRecord(value)) return value;
    return mapMembers(value, (member, key) => {
      const own = this.member(key);
      const isCarried =
        (this.properties.size === 0 || this.isWritable(key)) &&
        (member !== null || own.takes('null'));
      return isCarried ? own.pick(member) : undefined;
    });
  }

  /** As `matchItems`, for items of this shape. What the server adds to an item does not count. */
  match(given: unknown[], stored: unknown[]): number[] {
    const pickAll = (list: unknown[]): unknown[] => list.map((item) => this.pick(item));
    return findIdentifier(stored, given)
      ? matchItems(given, stored)
      : matchItems(pickAll(given), pickAll(stored));
  }
}
