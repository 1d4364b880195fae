import type { JsonSchema } from '../declarations.js';
import { isRecord } from '../json.js';
import { listParts } from './flatten.js';
import { type Definitions, listAlternatives, listBranches, listTypes } from './walk.js';

/** What a schema says about one place in a value. It is kept, so that a call repeats no work. */
export class Position {
  readonly schema: JsonSchema;
  /** The types that any branch names. */
  readonly types: Set<string>;
  readonly formats: Set<string | undefined>;
  readonly isUnion: boolean;
  /** The properties that must be there whichever alternative is meant. */
  readonly required: Set<string>;
  /** The defaults of its properties, leaving out those of alternatives. */
  readonly defaults = new Map<string, unknown>();
  readonly #dependents: [given: string, needed: string[]][];
  readonly #branches: JsonSchema[];
  readonly #definitions: Definitions;
  readonly #children = new Map<string | number, Position>();

  constructor(schema: JsonSchema, definitions: Definitions) {
    this.schema = schema;
    this.#definitions = definitions;
    this.#branches = listBranches(schema, definitions);
    this.types = listTypes(schema, definitions);
    this.formats = new Set(this.#branches.map((branch) => branch.format));
    this.isUnion = this.#branches.some((branch) => listAlternatives(branch).length > 0);
    // An object "or null" has only one alternative that properties can belong to.
    const others = listAlternatives(schema).filter(({ type }) => type !== 'null');
    const parts = listParts(
      others.length === 1 ? { allOf: [schema, ...others] } : schema,
      definitions,
    );
    this.#dependents = parts.flatMap((part) => Object.entries(part.dependentRequired ?? {}));
    this.required = new Set(parts.flatMap((part) => part.required ?? []));
    for (const [name, property] of parts.flatMap((part) => Object.entries(part.properties ?? {})))
      for (const part of listParts(property, definitions))
        if (part.default !== undefined) this.defaults.set(name, part.default);
  }

  /** Whether `record` must have `key`, always or because of another key that it has. */
  demands(key: string, record: object): boolean {
    const isNeeded = ([given, needed]: [string, string[]]): boolean =>
      Object.hasOwn(record, given) && needed.includes(key);
    return this.required.has(key) || this.#dependents.some(isNeeded);
  }

  declares(key: string): boolean {
    return this.#branches.some(({ properties = {} }) => Object.hasOwn(properties, key));
  }

  child(key: string | number): Position {
    const known = this.#children.get(key);
    if (known) return known;
    const isIndex = typeof key === 'number';
    const declared = ({ prefixItems, properties = {} }: JsonSchema): JsonSchema | undefined =>
      isIndex ? prefixItems?.[key] : Object.hasOwn(properties, key) ? properties[key] : undefined;
    // Which pattern a key matches is left to the validator, so such a key has no known schema.
    const others = (branch: JsonSchema): unknown =>
      isIndex ? branch.items : !branch.patternProperties && branch.additionalProperties;
    // Undeclared keys and indexes share one position, so callers cannot grow the cache.
    const slot = this.#branches.some(declared) ? key : isIndex ? -1 : -2;
    let child = this.#children.get(slot);
    if (!child) {
      const schemas = this.#branches
        .map((branch) => declared(branch) ?? others(branch))
        .filter(isRecord);
      const joined = this.isUnion ? { anyOf: schemas } : { allOf: schemas };
      child = new Position(schemas.length > 1 ? joined : (schemas[0] ?? {}), this.#definitions);
      this.#children.set(slot, child);
    }
    return child;
  }
}
