// A schema as it holds in one direction: a request has no readOnly properties, and a reply no
// writeOnly ones.

import { tally } from '../../runtime/core/collections.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten, listParts } from '../../runtime/core/schema/flatten.js';
import {
  type Definitions,
  listAlternatives,
  listChildren,
  listProperties,
  mapChildren,
  referenceTo,
} from '../../runtime/core/schema/walk.js';
import { fingerprint } from '../fingerprint.js';
import { partsConflict, standsForAnything, withoutContradictions } from './contradictions.js';

const HOLDS_VALUES = ['properties', 'items', 'additionalProperties'];
const SAME_VALUE = ['anyOf', 'oneOf', 'then', 'else'];

/** Schemas as the document or the manifest gives them, for both directions. */
interface Source<Written> {
  read(written: Written): JsonSchema;
  find: Definitions;
  /** Opens the name of each merged schema. */
  prefix: string;
}

/** Whether the alternatives of `schema` name properties beyond those that hold for all of them. */
export function branchesAddProperties(schema: JsonSchema, find: Definitions): boolean {
  const flat = flatten(schema, find);
  return [...listProperties(flat, find).keys()].some(
    (name) => !Object.hasOwn(flat.properties ?? {}, name),
  );
}

/** No value could meet such a requirement, which is what a renamed property leaves behind. */
function forbiddenYetRequired({
  additionalProperties,
  patternProperties,
  properties = {},
  required = [],
}: JsonSchema): string[] {
  return additionalProperties === false && !patternProperties
    ? required.filter((name) => !Object.hasOwn(properties, name))
    : [];
}

export class Direction<Written> {
  readonly #source: Source<Written>;
  readonly #keyword: 'readOnly' | 'writeOnly';
  readonly #found = new Map<string, JsonSchema>();
  /** Schemas whose parts had to be merged. Naming them keeps a recursive one finite. */
  readonly #merged = new Map<string, JsonSchema>();

  constructor(source: Source<Written>, keywordOfAbsent: 'readOnly' | 'writeOnly') {
    this.#source = source;
    this.#keyword = keywordOfAbsent;
  }

  read(written: Written): JsonSchema {
    return this.#direct(this.#source.read(written), [], true);
  }

  readonly find: Definitions = (name) => {
    const known = this.#found.get(name);
    const source = known ?? this.#merged.get(name) ?? this.#source.find(name);
    if (known || !source) return known;
    const schema = this.#direct(source, [], true);
    this.#found.set(name, schema);
    return schema;
  };

  #isAbsent(property: JsonSchema): boolean {
    return listParts(property, this.#source.find).some((part) => {
      if (part[this.#keyword]) return true;
      const [only, other] = listAlternatives(part).filter(({ type }) => type !== 'null');
      return only && !other && this.#isAbsent(only);
    });
  }

  /**
   * Whether the parts of an allOf say, taken one by one, something other than their author meant.
   */
  #needsMerging(schema: JsonSchema): boolean {
    const refinesTarget =
      schema.$ref &&
      (schema.type ||
        schema.enum ||
        schema.properties ||
        schema.required ||
        schema.additionalProperties === false);
    if (!schema.allOf && !refinesTarget) return false;
    const parts = listParts(schema, this.#source.find);
    if (partsConflict(parts, flatten(schema, this.#source.find), this.#source.find)) return true;
    const namesIn = (part: JsonSchema): Set<string> =>
      new Set([...Object.keys(part.properties ?? {}), ...(part.required ?? [])]);
    const mentions = tally(parts.flatMap((part) => [...namesIn(part)]));
    // A closed part would refuse the others' properties, and another part may require what this one
    // marks as absent.
    return parts.some(
      (part) =>
        (part.additionalProperties === false && namesIn(part).size < mentions.size) ||
        Object.entries(part.properties ?? {}).some(
          ([name, property]) => mentions.get(name) !== 1 && this.#isAbsent(property),
        ),
    );
  }

  /**
   * `inherited` names the properties that an enclosing schema of the same value marks as absent.
   */
  #direct(given: JsonSchema, inherited: string[], isTop = false): JsonSchema {
    const merges = this.#needsMerging(given);
    if (merges && !isTop) {
      const name = this.#source.prefix + fingerprint(JSON.stringify(given));
      this.#merged.set(name, given);
      return { $ref: referenceTo(name) };
    }
    const whole = merges ? flatten(given, this.#source.find) : given;
    // A reply is never refused, so its schema is left as the document has it.
    const isRequest = this.#keyword === 'readOnly';
    const sound = isRequest ? withoutContradictions(whole, this.#source.find) : whole;
    // Most schemas are of a single value, and both directions can share those as they are.
    const isMarked = 'readOnly' in sound || 'writeOnly' in sound;
    const isObject = sound.required || sound.additionalProperties === false;
    if (!isMarked && !isObject && listChildren(sound).length === 0) return sound;
    const { readOnly, writeOnly, ...schema } = sound;
    // Closed to the letter, it would refuse what its own alternatives offer.
    if (schema.additionalProperties === false && branchesAddProperties(schema, this.#source.find))
      delete schema.additionalProperties;
    const entries = Object.entries(schema.properties ?? {});
    const absent = [
      ...inherited,
      ...forbiddenYetRequired(schema),
      ...entries.filter(([, property]) => this.#isAbsent(property)).map(([name]) => name),
    ];
    if (absent.length > 0) {
      const present = entries.filter(([name]) => !absent.includes(name));
      if (schema.properties) schema.properties = Object.fromEntries(present);
      schema.required = schema.required?.filter((name) => !absent.includes(name));
      if (!schema.required?.length) delete schema.required;
    }
    return mapChildren(schema, (child, keyword) => {
      const isValue = isRequest && HOLDS_VALUES.includes(keyword);
      if (isValue && standsForAnything(child, this.#source.find))
        return child.description ? { description: child.description } : {};
      return this.#direct(child, SAME_VALUE.includes(keyword) ? absent : []);
    });
  }
}
