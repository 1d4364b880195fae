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
import { perObject } from '../memo.js';
import { partsConflict, standsForAnything, withoutContradictions } from './contradictions.js';

const HOLDS_VALUES = ['properties', 'items', 'additionalProperties'];
const SAME_VALUE = ['anyOf', 'oneOf', 'then', 'else'];

/** Marks a property that is absent in one direction. */
type Mark = 'readOnly' | 'writeOnly';

/** Reads schemas, and finds the definitions that they refer to. */
export interface Schemas<Written> {
  read(written: Written): JsonSchema;
  find: Definitions;
}

export type Directions<Written> = Record<'input' | 'output', Schemas<Written>>;

/** Whether the alternatives of `schema` name properties beyond those that hold for all of them. */
export function branchesAddProperties(schema: JsonSchema, find: Definitions): boolean {
  const flat = flatten(schema, find);
  return [...listProperties(flat, find).keys()].some(
    (name) => !Object.hasOwn(flat.properties ?? {}, name),
  );
}

function isAbsent(property: JsonSchema, mark: Mark, find: Definitions): boolean {
  return listParts(property, find).some((part) => {
    const [only, other] = listAlternatives(part).filter(({ type }) => type !== 'null');
    return part[mark] || (only && !other && isAbsent(only, mark, find));
  });
}

function listAbsent(schema: JsonSchema, mark: Mark, find: Definitions): string[] {
  const { properties = {}, required = [] } = schema;
  const marked = Object.entries(properties).filter(([, each]) => isAbsent(each, mark, find));
  // No value could meet such a requirement, which is what a renamed property leaves behind.
  const isClosed = schema.additionalProperties === false && !schema.patternProperties;
  const forbidden = required.filter((name) => isClosed && !Object.hasOwn(properties, name));
  return [...marked.map(([name]) => name), ...forbidden];
}

/** Whether the parts of an allOf say, taken one by one, something other than their author meant. */
function needsMerging(schema: JsonSchema, mark: Mark, find: Definitions): boolean {
  const { type, properties, required, additionalProperties } = schema;
  const hasRules = type || schema.enum || properties || required || additionalProperties === false;
  if (!schema.allOf && !(schema.$ref && hasRules)) return false;
  const parts = listParts(schema, find);
  if (partsConflict(parts, flatten(schema, find), find)) return true;
  const listNames = (part: JsonSchema): Set<string> =>
    new Set([...Object.keys(part.properties ?? {}), ...(part.required ?? [])]);
  const mentions = tally(parts.flatMap((part) => [...listNames(part)]));
  // A closed part would refuse the others' properties, and another part may require what this one
  // marks as absent.
  return parts.some(
    (part) =>
      (part.additionalProperties === false && listNames(part).size < mentions.size) ||
      Object.entries(part.properties ?? {}).some(
        ([name, property]) => mentions.get(name) !== 1 && isAbsent(property, mark, find),
      ),
  );
}

function createDirection<T>({ read, find }: Schemas<T>, mark: Mark, prefix: string): Schemas<T> {
  // A reply is never refused, so its schema is not mended.
  const isRequest = mark === 'readOnly';
  /** Schemas whose parts have to be merged. Naming them keeps a recursive one finite. */
  const merged = new Map<string, JsonSchema>();

  /** `inherited` names the properties that an enclosing schema of the same value marks as absent. */
  function direct(given: JsonSchema, inherited: string[] = []): JsonSchema {
    const sound = isRequest ? withoutContradictions(given, find) : given;
    // Most schemas are of a single value, and both directions can share those as they are.
    const isMarked = 'readOnly' in sound || 'writeOnly' in sound;
    const isObject = sound.required || sound.additionalProperties === false;
    if (!isMarked && !isObject && listChildren(sound).length === 0) return sound;
    const { readOnly, writeOnly, ...schema } = sound;
    // Closed to the letter, it would refuse what its own alternatives offer.
    if (schema.additionalProperties === false && branchesAddProperties(schema, find))
      delete schema.additionalProperties;
    const absent = [...inherited, ...listAbsent(schema, mark, find)];
    if (absent.length > 0) {
      const { properties } = schema;
      const present = Object.entries(properties ?? {}).filter(([name]) => !absent.includes(name));
      if (properties) schema.properties = Object.fromEntries(present);
      schema.required = schema.required?.filter((name) => !absent.includes(name));
      if (!schema.required?.length) delete schema.required;
    }
    return mapChildren(schema, (child, keyword) => {
      if (isRequest && HOLDS_VALUES.includes(keyword) && standsForAnything(child, find))
        return child.description ? { description: child.description } : {};
      if (!needsMerging(child, mark, find))
        return direct(child, SAME_VALUE.includes(keyword) ? absent : []);
      const name = prefix + fingerprint(JSON.stringify(child));
      if (!merged.has(name)) merged.set(name, child);
      return { $ref: referenceTo(name) };
    });
  }

  const directWhole = (schema: JsonSchema): JsonSchema =>
    direct(needsMerging(schema, mark, find) ? flatten(schema, find) : schema);
  const cache = perObject<JsonSchema>();
  return {
    read: (written) => directWhole(read(written)),
    find(name) {
      const schema = merged.get(name) ?? find(name);
      return schema && cache(schema, () => directWhole(schema));
    },
  };
}

/** `prefix` opens the name of each merged schema. */
export const createDirections = <T>(source: Schemas<T>, prefix: string): Directions<T> => ({
  input: createDirection(source, 'readOnly', prefix),
  output: createDirection(source, 'writeOnly', prefix),
});
