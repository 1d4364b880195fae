// One attempt to write a schema out with no `$ref`, down to a given depth. It gives up as soon as
// it outgrows its room.
import type { JsonSchema } from '../../core/declarations.js';
import { isRecord } from '../../core/json.js';
import { flatten } from '../../core/schema/flatten.js';
import {
  type Definitions,
  findChoices,
  listAlternatives,
  listChildren,
} from '../../core/schema/walk.js';
import { shorten } from '../../core/text.js';
import {
  addToDescription,
  BRIEF,
  countBytes,
  FULL,
  type Fullness,
  ownKeywords,
  typeOnly,
  WHOLE,
} from './listed-keywords.js';

const MAX_NESTING = 48;
const MAX_KEYS_LENGTH = 400;

type Write = (child: JsonSchema) => JsonSchema;

/** What any key beyond the named ones may hold. */
function otherProperties({
  patternProperties = {},
  additionalProperties,
}: JsonSchema): JsonSchema | boolean | undefined {
  const patterned = Object.values(patternProperties as Record<string, JsonSchema>);
  if (patterned.length === 0) return additionalProperties;
  const rest = isRecord(additionalProperties) ? additionalProperties : {};
  return { anyOf: additionalProperties === false ? patterned : [...patterned, rest] };
}

function withItems(
  listed: JsonSchema,
  { items, prefixItems }: JsonSchema,
  write: Write,
): JsonSchema {
  if (![listed.type].flat().includes('array')) return listed;
  // Clients that know no tuples read `items` alone, and some refuse an array without it.
  const rest = isRecord(items) && !items.not ? items : { anyOf: prefixItems };
  return {
    ...listed,
    ...(prefixItems && { prefixItems: prefixItems.map(write) }),
    items: write(rest),
  };
}

function withProperties(listed: JsonSchema, schema: JsonSchema, write: Write): JsonSchema {
  // Gemini refuses properties on a type that cannot have them.
  if (listed.type && ![listed.type].flat().includes('object')) return listed;
  const { properties = {}, required = [] } = schema;
  const others = otherProperties(schema);
  // Gemini refuses a required name that is not among the properties.
  const unnamed = required
    .filter((name) => !Object.hasOwn(properties, name))
    .map((name) => [name, {}]);
  const entries = [
    ...Object.entries(properties).map(([name, property]) => [name, write(property)]),
    ...unnamed,
  ];
  return {
    ...listed,
    ...(entries.length > 0 && { properties: Object.fromEntries(entries) }),
    ...(required.length > 0 && { required }),
    ...(others !== undefined && {
      additionalProperties: isRecord(others) ? write(others) : others,
    }),
  };
}

/** A `oneOf` is listed as the `anyOf` that calls are checked against. */
function withAlternatives(listed: JsonSchema, schema: JsonSchema, write: Write): JsonSchema {
  const written = listAlternatives(schema)
    .map(write)
    .flatMap(
      (branch): JsonSchema[] => (Object.keys(branch).length === 1 && branch.anyOf) || [branch],
    );
  const anyOf = [...new Map(written.map((branch) => [JSON.stringify(branch), branch])).values()];
  if (schema.allOf) listed.allOf = schema.allOf.map(write);
  if (anyOf.length === 1 && !listed.properties && !listed.items) return { ...anyOf[0], ...listed };
  return anyOf.length > 0 ? { ...listed, anyOf } : listed;
}

const isPlainValue = (schema: JsonSchema): boolean =>
  typeof schema.type === 'string' &&
  schema.type !== 'array' &&
  !schema.required &&
  schema.additionalProperties === undefined &&
  !schema.properties &&
  !schema.patternProperties &&
  listChildren(schema).length === 0;

export class Listing {
  /** Whether anything was left out that a deeper or fuller attempt would show. */
  isCut = false;
  readonly #definitions: Definitions;
  readonly #deepest: Fullness;
  readonly #open = new Set<unknown>();
  #room: number;

  /** `deepest` is how fully the last level is written. */
  constructor(definitions: Definitions, roomBytes: number, deepest: Fullness) {
    this.#definitions = definitions;
    this.#room = roomBytes;
    this.#deepest = deepest;
  }

  get overflowed(): boolean {
    return this.#room < 0;
  }

  /**
   * `levels` counts properties within properties. Below zero, even a list or a union is only named.
   */
  write(given: JsonSchema, levels: number, nesting = 0): JsonSchema {
    if (this.overflowed) return {};
    const schema = flatten(given, this.#definitions);
    const fullness = levels <= 0 || this.#deepest === WHOLE ? this.#deepest : FULL;
    const own = ownKeywords(schema, fullness);
    this.#room -= countBytes(own);
    // Most schemas are of one plain value, and have nothing inside to write out.
    if (levels >= 0 && nesting <= MAX_NESTING && !given.$ref && isPlainValue(schema)) {
      this.isCut ||= fullness === BRIEF;
      return own;
    }
    // Flattening keeps these objects, so to meet one again inside itself is recursion.
    const inside = [given.$ref, schema.properties, schema.items, schema.anyOf, schema.oneOf].filter(
      Boolean,
    );
    const isTooDeep = levels < 0 || nesting > MAX_NESTING;
    const isLast =
      levels === 0 &&
      (Object.keys(schema.properties ?? {}).length > 0 || isRecord(otherProperties(schema)));
    this.isCut ||= fullness === BRIEF || isLast;
    if (isTooDeep || isLast || inside.some((part) => this.#open.has(part)))
      return this.#collapse(schema, own, fullness);

    this.#room -= Object.keys(schema.properties ?? {}).join('"":,').length;
    const beside: Write = (child) => this.write(child, levels, nesting + 1);
    const below: Write = (child) => this.write(child, levels - 1, nesting + 1);
    for (const part of inside) this.#open.add(part);
    const listed = withAlternatives(
      withProperties(withItems(own, schema, beside), schema, below),
      schema,
      beside,
    );
    for (const part of inside) this.#open.delete(part);
    return listed;
  }

  /**
   * Keeps the type and names the keys. A key with one possible value shows it, since that tells a
   * subtype from its siblings.
   */
  #collapse(schema: JsonSchema, own: JsonSchema, fullness: Fullness): JsonSchema {
    const { required = [], properties = {} } = schema;
    const keys = Object.entries(properties).map(([name, property]) => {
      const choices = findChoices(flatten(property, this.#definitions));
      if (choices?.length === 1) return { rank: 0, text: `${name}=${JSON.stringify(choices[0])}` };
      return required.includes(name)
        ? { rank: 1, text: `${name} (required)` }
        : { rank: 2, text: name };
    });
    const texts = keys.sort((one, other) => one.rank - other.rank).map(({ text }) => text);
    const hint = shorten(texts.join(', '), Math.min(fullness.description, MAX_KEYS_LENGTH));
    if (hint) addToDescription(own, `Keys: ${hint}`);
    this.#room -= hint.length;
    return { ...own, ...typeOnly(own.type ? own : schema, this.#definitions) };
  }
}
