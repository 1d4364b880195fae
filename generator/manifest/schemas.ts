// Hand-written schemas, from the manifest's shorthand to plain JSON Schema.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { isRecord } from '../../runtime/core/json.js';
import { faultIn } from '../../runtime/core/schema/validator.js';
import {
  type Definitions,
  FILE_SCHEMA,
  listBranches,
  referenceTo,
} from '../../runtime/core/schema/walk.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import { findCrossedBounds } from '../openapi/contradictions.js';
import { createDirections, type Directions } from '../openapi/direction.js';
import type { Problem } from '../problems.js';
import {
  type Locate,
  type Located,
  type Report,
  reportTo,
  type SchemaEntry,
  within,
} from './format.js';

const HOLD_ONE = [
  'items',
  'contains',
  'additionalProperties',
  'propertyNames',
  'not',
  'if',
  'then',
  'else',
];
const HOLD_MANY = ['properties', 'patternProperties', 'prefixItems', 'allOf', 'anyOf', 'oneOf'];
const FILE_KEYS = ['description', 'readOnly', 'writeOnly'];

interface Written {
  entry: SchemaEntry;
  locate: Locate;
}

export interface SchemaReader extends Directions<Written> {
  /** A value that has a default need not be given. */
  isRequired(entry: unknown, usually?: boolean): boolean;
  /** Checks each default that was read. A wrong one would fail every call that omits the value. */
  checkDefaults(): void;
}

type SchemaFile = Located<{ schemas?: Record<string, SchemaEntry> }>;

function listShared(files: SchemaFile[], problems: Problem[]): Map<string, Written> {
  const shared = new Map<string, Written>();
  for (const file of files)
    for (const [name, entry] of Object.entries(file.manifest.schemas ?? {})) {
      const locate = within(file.locate, 'schemas', name);
      const earlier = shared.get(name)?.locate().file;
      const message = `The schema "${name}" is also in ${earlier}. Rename or remove one.`;
      if (earlier) problems.push({ place: locate(), message });
      else shared.set(name, { entry, locate });
    }
  return shared;
}

/** What is valid JSON Schema and still cannot be what was meant. */
function checkSense(schema: JsonSchema, required: string[], report: Report): void {
  for (const [least, most] of findCrossedBounds(schema))
    report([least], `"${least}" is above "${most}", so no value fits. Change one.`);
  if (!schema.properties || schema.$ref || schema.allOf) return;
  const known = Object.keys(schema.properties);
  for (const [index, name] of required.entries()) {
    if (known.includes(name)) continue;
    const advice = didYouMean(name, known) || ' Add it to "properties".';
    report(['required', index], `"${name}" is required but is not a property.${advice}`);
  }
}

/** Reads the files' shared schemas. Mistakes are added to `problems`. */
export function createSchemaReader(files: SchemaFile[], problems: Problem[]): SchemaReader {
  const shared = listShared(files, problems);
  const withDefaults: { schema: JsonSchema; report: Report }[] = [];

  /** The entry's own value for a keyword, or else that of the shared schema that it refers to. */
  function findInherited(entry: unknown, keyword: string): unknown {
    const chain = new Set([entry]);
    for (const link of chain) {
      if (!isRecord(link)) continue;
      if (keyword in link) return link[keyword];
      chain.add(shared.get(`${link.$ref}`)?.entry);
    }
    return undefined;
  }

  function isRequired(entry: unknown, usually = false): boolean {
    const stated = findInherited(entry, 'required');
    if (findInherited(entry, 'default') !== undefined) return false;
    return typeof stated === 'boolean' ? stated : usually;
  }

  function refer(name: unknown, report: Report): JsonSchema {
    if (typeof name !== 'string') return {};
    if (shared.has(name)) return { $ref: referenceTo(name) };
    const advice =
      didYouMean(name.replace(/^.*\//, ''), shared.keys()) ||
      ' Declare it under "schemas", and refer to it by its bare name.';
    report(['$ref'], `There is no shared schema "${name}".${advice}`);
    return {};
  }

  function expand({ entry, locate }: Written): JsonSchema {
    const report = reportTo(problems, locate);
    const given: Record<string, unknown> = typeof entry === 'string' ? { type: entry } : entry;
    const { required, $ref, ...written } = given;
    const { type } = written;
    if (type === 'any') return {};
    if (type === 'file') {
      const kept = Object.entries(written).filter(([keyword]) => FILE_KEYS.includes(keyword));
      return { ...FILE_SCHEMA, ...Object.fromEntries(kept) };
    }
    const schema: JsonSchema = { ...refer($ref, report), ...written };
    // YAML reads a bare null as the value.
    if (Array.isArray(type)) schema.type = type.map(String);
    const expandChild = (child: unknown, ...path: string[]): JsonSchema =>
      expand({ entry: child as SchemaEntry, locate: within(locate, ...path) });
    for (const [keyword, value] of Object.entries(written)) {
      if (HOLD_ONE.includes(keyword) && typeof value !== 'boolean')
        schema[keyword] = expandChild(value, keyword);
      if (!HOLD_MANY.includes(keyword)) continue;
      const children = Object.fromEntries(
        Object.entries(value as object).map(([key, each]) => [
          key,
          expandChild(each, keyword, key),
        ]),
      );
      schema[keyword] = Array.isArray(value) ? Object.values(children) : children;
    }
    const listed: string[] = Array.isArray(required) ? required : [];
    const marked = Object.entries(written.properties ?? {}).flatMap(([name, property]) =>
      isRequired(property) ? name : [],
    );
    if (listed.length + marked.length > 0) schema.required = [...new Set([...listed, ...marked])];
    checkSense(schema, listed, report);
    if ('default' in schema) withDefaults.push({ schema, report });
    // The validator applies only a default that stands in the property itself.
    const fallback = findInherited(entry, 'default');
    if (fallback !== undefined) schema.default = fallback;
    return schema;
  }

  const schemas = new Map([...shared].map(([name, written]) => [name, expand(written)]));
  const find: Definitions = (name) => schemas.get(name);
  for (const [name, { locate }] of shared) {
    if (!listBranches(find(name) ?? {}, find).some(({ $ref }) => $ref === referenceTo(name)))
      continue;
    const message = `The schema "${name}" is defined as itself. Refer to it only from inside "properties" or "items".`;
    problems.push({ place: locate(), message });
    schemas.set(name, {});
  }

  function checkDefaults(): void {
    for (const { schema, report } of withDefaults) {
      const fault = faultIn({ default: schema.default }, { properties: { default: schema } }, find);
      if (fault) report(['default'], `This default does not fit its own schema: ${fault}`);
    }
  }

  return { ...createDirections({ read: expand, find }, 'merged.'), isRequired, checkDefaults };
}
