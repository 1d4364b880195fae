// The Schema Object of any version, as JSON Schema 2020-12. Only known keywords with well-formed
// values get through.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { isRecord } from '../../runtime/core/json.js';
import { discriminate, type Refer } from './discriminator.js';
import type { DocumentNode } from './document-node.js';
import { readValues } from './schema-values.js';

const TYPES: [RegExp, string][] = [
  [/^(?:string|str|text|file|date|date-?time|uuid)$/, 'string'],
  [/^(?:integer|int|int32|int64|long)$/, 'integer'],
  [/^(?:number|float|double|decimal)$/, 'number'],
  [/^(?:boolean|bool)$/, 'boolean'],
  [/^(?:array|list)$/, 'array'],
  [/^(?:object|map|dict)$/, 'object'],
  [/^null$/, 'null'],
];
const STANDARD_TYPES = new Set<unknown>(TYPES.map(([, type]) => type));
const KEYWORDS = new Map(
  Object.entries({
    text: [
      'title',
      'description',
      'format',
      'pattern',
      'contentMediaType',
      'contentEncoding',
      'x-kubernetes-patch-merge-key',
    ],
    flag: ['readOnly', 'writeOnly', 'deprecated', 'uniqueItems'],
    count: [
      'minLength',
      'maxLength',
      'minItems',
      'maxItems',
      'minProperties',
      'maxProperties',
      'minContains',
      'maxContains',
    ],
    number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
    schema: ['items', 'contains', 'propertyNames', 'not', 'if', 'then', 'else'],
    schemaOrFlag: ['additionalProperties', 'unevaluatedProperties'],
    list: ['allOf', 'anyOf', 'oneOf', 'prefixItems'],
    map: ['properties', 'patternProperties', 'dependentSchemas'],
  }).flatMap(([kind, keywords]) => keywords.map((keyword) => [keyword, kind])),
);

function readType(node: DocumentNode): JsonSchema {
  const type = node.valueAt('type');
  const isPlain = node.valueAt('format') !== 'int-or-string';
  // Nearly every schema has no type, or one that is spelled as the standard has it.
  if (isPlain && type === undefined) return {};
  if (isPlain && STANDARD_TYPES.has(type)) return { type: type as string };
  const written = [type ?? []].flat().map((word) => String(word).toLowerCase());
  const known = written.flatMap(
    (word) => TYPES.find(([spelling]) => spelling.test(word))?.[1] ?? [],
  );
  if (known.join() !== written.join() && written[0] !== 'file')
    node.note('A type is not one of JSON Schema, so it is read as the nearest one or left open.');
  // Before 3.1 a schema had one type, so a format had to say that there are two.
  const second = isPlain ? [] : ['string', 'integer'];
  const types = known.length === written.length ? [...new Set([...known, ...second])] : [];
  return {
    ...(types.length > 0 && { type: types.length === 1 ? types[0] : types }),
    ...(written[0] === 'file' && { format: 'binary' }),
  };
}

function readNumber(node: DocumentNode, keyword: string, kind: string): number | undefined {
  // Before 3.1 a flag made the bound beside it exclusive.
  const source = node.flag(keyword) ? keyword.replace('exclusiveM', 'm') : keyword;
  const number = Number(node.text(source) || Number.NaN);
  const isSound =
    kind === 'count'
      ? Number.isSafeInteger(number) && number >= 0
      : keyword !== 'multipleOf' || number > 0;
  return Number.isFinite(number) && isSound ? number : undefined;
}

function readRequired(node: DocumentNode): string[] {
  const listed = Array.isArray(node.valueAt('required')) ? node.exactWords('required') : [];
  if (listed.length === 0 && !node.has('properties')) return listed;
  const properties = node.get('properties').children();
  const flagged = properties.filter((property) => property.flag('required'));
  for (const property of flagged)
    property.note('"required: true" stands on a property, so the property is taken as required.');
  return [...new Set([...listed, ...flagged.map(({ key }) => key)])];
}

function readMap(map: DocumentNode, refer: Refer): Record<string, JsonSchema> {
  const target = map.resolved();
  // A $ref for the whole map often names a schema, meaning its properties, and may lead back here.
  const isSchema =
    map.reference !== undefined &&
    (target.text('type') !== undefined || target.keys().join() === 'properties');
  const entries = (isSchema ? target.get('properties') : target)
    .children()
    .filter(({ value }) => !Array.isArray(value));
  return Object.fromEntries(
    entries.map((entry) => [
      entry.key,
      map.reference === undefined ? readSchema(entry, refer) : refer(entry, false),
    ]),
  );
}

function readKeyword(node: DocumentNode, keyword: string, refer: Refer, role?: 'parent'): unknown {
  const kind = KEYWORDS.get(keyword);
  if (!kind) return undefined;
  if (kind === 'text') return node.text(keyword) || undefined;
  if (kind === 'flag') return node.flag(keyword) || undefined;
  if (kind === 'count' || kind === 'number') return readNumber(node, keyword, kind);
  const child = node.at(keyword);
  const read = (each: DocumentNode): JsonSchema => readSchema(each, refer, role);
  if (kind === 'map') return isRecord(child.value) ? readMap(child, refer) : undefined;
  if (Array.isArray(child.value)) {
    const schemas = kind === 'list' || keyword === 'items' ? child.children().map(read) : [];
    if (kind === 'list') return schemas.length > 0 ? schemas : undefined;
    // Older drafts write a tuple as a list under `items`, and many authors mean "any of these".
    return schemas.length > 1 ? { anyOf: schemas } : schemas[0];
  }
  if (kind === 'list') return undefined;
  if (kind === 'schemaOrFlag' && !isRecord(child.value)) return node.flag(keyword);
  // Left open, a schema fits everything, so its negation would refuse every call.
  return child.exists && !(keyword === 'not' && child.resolved().dangles) ? read(child) : undefined;
}

function orNull(schema: JsonSchema): JsonSchema {
  const { title, description, readOnly, writeOnly, deprecated, ...rules } = schema;
  if (schema.$ref || schema.allOf || schema.anyOf || schema.oneOf) {
    const outer = Object.entries({ title, description, readOnly, writeOnly, deprecated });
    const given = Object.fromEntries(outer.filter(([, value]) => value !== undefined));
    const union = Object.keys(rules).length === 1 && (rules.anyOf ?? rules.oneOf);
    return { ...given, anyOf: [...(union || [rules]), { type: 'null' }] };
  }
  return {
    ...schema,
    ...(schema.type &&
      schema.type !== 'null' && { type: [...new Set([schema.type, 'null'].flat())] }),
    ...(schema.enum && { enum: [...new Set([...schema.enum, null])] }),
  };
}

/** Within another schema, an allOf with one substantial part is only the old way to describe a $ref. */
function joinsParts(node: DocumentNode): boolean {
  const parts = node.at('allOf').children();
  return parts.filter((part) => part.reference || part.has('properties')).length > 1;
}

/**
 * `role` is `parent` for a schema that another extends, and `named` for one that a `$ref` leads to.
 */
export function readSchema(
  node: DocumentNode,
  refer: Refer,
  role?: 'parent' | 'named',
): JsonSchema {
  if (!isRecord(node.value)) return node.value === false ? { not: {} } : {};
  const hasFields = node.has('properties');
  const target = node.follow();
  const reference = target && refer(target, role === 'parent' || hasFields);
  const schema: JsonSchema = { ...reference, ...readType(node) };
  for (const keyword of Object.keys(node.value)) {
    const isParent = keyword === 'allOf' && (role !== undefined || hasFields || joinsParts(node));
    const value = readKeyword(node, keyword, refer, isParent ? 'parent' : undefined);
    if (value !== undefined) schema[keyword] = value;
  }
  if (node.flag('exclusiveMinimum')) delete schema.minimum;
  if (node.flag('exclusiveMaximum')) delete schema.maximum;
  const required = readRequired(node);
  if (required.length > 0) schema.required = required;
  const dependents = isRecord(node.valueAt('dependentRequired')) && node.at('dependentRequired');
  if (dependents)
    schema.dependentRequired = Object.fromEntries(
      dependents.keys().map((key) => [key, dependents.exactWords(key)]),
    );
  readValues(node, schema);
  if (node.has('discriminator')) discriminate(node, schema, refer);
  const isNullable =
    node.flag('nullable') || node.flag('x-nullable') || schema.enum?.includes(null);
  return isNullable ? orNull(schema) : schema;
}
