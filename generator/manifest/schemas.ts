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
import { Direction } from '../openapi/direction.js';
import type { Problem } from '../problems.js';
import { type Locate, type Located, type SchemaEntry, within } from './format.js';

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

interface Declared {
  entry: SchemaEntry;
  locate: Locate;
}

export class SchemaReader {
  readonly #declared = new Map<string, Declared>();
  readonly #schemas = new Map<string, JsonSchema>();
  readonly #valued: { schema: JsonSchema; locate: Locate }[] = [];
  readonly #problems: Problem[];
  readonly #find: Definitions = (name) => this.#schemas.get(name);
  readonly #source = { read: (schema: JsonSchema) => schema, find: this.#find, prefix: 'merged.' };
  readonly #directions = {
    input: new Direction(this.#source, 'readOnly'),
    output: new Direction(this.#source, 'writeOnly'),
  };
  readonly inputDefinitions = this.#directions.input.find;
  readonly outputDefinitions = this.#directions.output.find;

  /** Reads the files' shared schemas. Mistakes are added to `problems`. */
  constructor(files: Located<{ schemas?: Record<string, SchemaEntry> }>[], problems: Problem[]) {
    this.#problems = problems;
    for (const { manifest, locate } of files) {
      for (const [name, entry] of Object.entries(manifest.schemas ?? {})) {
        const earlier = this.#declared.get(name)?.locate();
        if (earlier)
          this.#report(
            within(locate, 'schemas', name),
            `The schema "${name}" is also in ${earlier.file}. Rename or remove one.`,
          );
        else this.#declared.set(name, { entry, locate: within(locate, 'schemas', name) });
      }
    }
    for (const [name, { entry, locate }] of this.#declared)
      this.#schemas.set(name, this.#expand(entry, locate));
    for (const [name, schema] of this.#schemas) {
      if (!listBranches(schema, this.#find).some(({ $ref }) => $ref === referenceTo(name)))
        continue;
      this.#report(
        (this.#declared.get(name) as Declared).locate,
        `The schema "${name}" is defined as itself. Refer to it only from inside "properties" or "items".`,
      );
      this.#schemas.set(name, {});
    }
  }

  /** A request's schema loses its readOnly properties, and a reply's its writeOnly ones. */
  read(entry: SchemaEntry, locate: Locate, direction: 'input' | 'output'): JsonSchema {
    return this.#directions[direction].read(this.#expand(entry, locate));
  }

  /** A value that has a default need not be given. */
  isRequired(entry: unknown, usually = false): boolean {
    const stated = this.#inherited(entry, 'required');
    return (
      (typeof stated === 'boolean' ? stated : usually) &&
      this.#inherited(entry, 'default') === undefined
    );
  }

  /**
   * Checks each default that was read against its own schema. A wrong one would fail every call
   * that omits the value.
   */
  checkDefaults(): void {
    const faults = new Map<string, string | undefined>();
    for (const { schema, locate } of this.#valued) {
      const { description, ...rules } = schema;
      const key = JSON.stringify(rules);
      if (!faults.has(key))
        faults.set(
          key,
          faultIn({ default: schema.default }, { properties: { default: rules } }, this.#find),
        );
      if (faults.get(key))
        this.#report(
          within(locate, 'default'),
          `This default does not fit its own schema: ${faults.get(key)}`,
        );
    }
  }

  /** The entry's own value for a keyword, or else that of the shared schema that it refers to. */
  #inherited(entry: unknown, keyword: string): unknown {
    const chain = new Set([entry]);
    for (const link of chain) {
      if (!isRecord(link)) continue;
      if (keyword in link) return link[keyword];
      chain.add(this.#declared.get(`${link.$ref}`)?.entry);
    }
    return undefined;
  }

  #report(locate: Locate, message: string): void {
    this.#problems.push({ place: locate(), message });
  }

  #expand(entry: SchemaEntry, locate: Locate): JsonSchema {
    const { required, $ref, ...written } =
      typeof entry === 'string' ? ({ type: entry } as Record<string, unknown>) : entry;
    if (written.type === 'any') return {};
    if (written.type === 'file')
      return {
        ...FILE_SCHEMA,
        ...(typeof written.description === 'string' && { description: written.description }),
      };
    const schema: JsonSchema = { ...this.#reference($ref, within(locate, '$ref')), ...written };
    // YAML reads a bare null as the value.
    if (Array.isArray(written.type)) schema.type = written.type.map(String);
    for (const keyword of Object.keys(written)) {
      const value = written[keyword];
      if (HOLD_ONE.includes(keyword) && typeof value !== 'boolean')
        schema[keyword] = this.#expand(value as SchemaEntry, within(locate, keyword));
      if (!HOLD_MANY.includes(keyword)) continue;
      const children = Object.entries(value as object).map(
        ([key, child]) => [key, this.#expand(child, within(locate, keyword, key))] as const,
      );
      schema[keyword] = Array.isArray(value)
        ? children.map(([, child]) => child)
        : Object.fromEntries(children);
    }
    const listed: string[] = Array.isArray(required) ? required : [];
    const marked = Object.entries(written.properties ?? {}).flatMap(([name, property]) =>
      this.isRequired(property) ? name : [],
    );
    if (listed.length + marked.length > 0) schema.required = [...new Set([...listed, ...marked])];
    this.#checkSense(schema, listed, locate);
    // The validator applies only a default that stands in the property itself.
    const fallback = this.#inherited(entry, 'default');
    if (fallback !== undefined) schema.default = fallback;
    return schema;
  }

  #reference(name: unknown, locate: Locate): JsonSchema {
    if (typeof name !== 'string') return {};
    if (this.#declared.has(name)) return { $ref: referenceTo(name) };
    const advice =
      didYouMean(name.replace(/^.*\//, ''), this.#declared.keys()) ||
      ' Declare it under "schemas", and refer to it by its bare name.';
    this.#report(locate, `There is no shared schema "${name}".${advice}`);
    return {};
  }

  /** What is valid JSON Schema and still cannot be what was meant. */
  #checkSense(schema: JsonSchema, required: string[], locate: Locate): void {
    if ('default' in schema) this.#valued.push({ schema, locate });
    for (const [least, most] of findCrossedBounds(schema))
      this.#report(
        within(locate, least),
        `"${least}" is above "${most}", so no value fits. Change one.`,
      );
    if (!schema.properties || schema.$ref || schema.allOf) return;
    const known = Object.keys(schema.properties);
    for (const [index, name] of required.entries()) {
      if (known.includes(name)) continue;
      this.#report(
        within(locate, 'required', index),
        `"${name}" is required but is not a property.${didYouMean(name, known) || ' Add it to "properties".'}`,
      );
    }
  }
}
