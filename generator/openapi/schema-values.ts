// The keywords that hold values: enum, default and examples, each made to agree with the schema's
// type.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { getJsonType, isRecord } from '../../runtime/core/json.js';
import type { DocumentNode } from './document-node.js';

const MAX_EXAMPLES = 3;

const isRounded = (value: unknown): boolean =>
  Number.isInteger(value) && !Number.isSafeInteger(value);

function fits(value: unknown, types: string[]): boolean {
  if (types.length === 0 || types.includes(getJsonType(value))) return true;
  return types.includes('integer') && Number.isInteger(value);
}

/**
 * Unquoted YAML turns `1.0` and `true` into other types, and quotes do the reverse. Gives nothing
 * for a value that cannot fit.
 */
function readValue(node: DocumentNode, { type = [] }: JsonSchema, isExact = false): unknown {
  const { value } = node;
  const types = Array.isArray(type) ? type : [type];
  if (isRounded(value)) return node.spelling();
  if (fits(value, types) || value === undefined) return value;
  if (types.includes('string') && typeof value !== 'object')
    return isExact && typeof value === 'number' ? node.spelling() : String(value);
  if (types.includes('array') && typeof value !== 'object') return [value];
  const read =
    typeof value === 'string' && /^(?:true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/.test(value)
      ? JSON.parse(value)
      : undefined;
  return isRounded(read) ? value : fits(read, types) ? read : undefined;
}

/** The examples of a schema or a parameter, in whichever of the three forms they are written. */
export function readExamples(holder: DocumentNode, schema: JsonSchema): unknown[] | undefined {
  if (!['example', 'examples', 'x-example'].some((key) => holder.has(key))) return undefined;
  const listed = holder.at('examples');
  const named = (example: DocumentNode): DocumentNode =>
    example.resolved().at(example.resolved().has('dataValue') ? 'dataValue' : 'value');
  const nodes = [
    holder.at('example'),
    holder.at('x-example'),
    ...(isRecord(listed.value) ? listed.children().map(named) : listed.children()),
  ];
  const examples = nodes
    .filter((node) => node.exists && node.reference === undefined)
    .slice(0, MAX_EXAMPLES)
    .map((node) => readValue(node, schema))
    .filter((value) => value !== undefined);
  return examples.length > 0 ? examples : undefined;
}

/** Sets `enum` on `schema`, from `enum` or `const`. */
function readChoices(node: DocumentNode, schema: JsonSchema): void {
  if (!node.has('enum') && node.valueAt('const') === undefined) return;
  const [listed, constant] = [node.get('enum'), node.at('const')];
  const items = Array.isArray(listed.value) ? listed.children() : [];
  const written = constant.value === undefined ? items : [constant];
  if (written.length === 0) return;
  // Beside a const, the enum holds too.
  const others = items.map(({ value }) => String(value));
  if (others.length > 0 && !written.some(({ value }) => others.includes(String(value)))) {
    listed.note('A const is not in the enum beside it, so no value is valid.');
    schema.enum = [];
    return;
  }
  const isOfItems = schema.type === 'array' && written.every(({ value }) => !Array.isArray(value));
  if (isOfItems) {
    listed.note("A list's enum holds single values, so it is applied to the items.");
    schema.items = { ...schema.items };
  }
  const target = (isOfItems && schema.items) || schema;
  const choices = written.map((choice) =>
    choice.value === null ? null : readValue(choice, target, true),
  );
  const isInexact =
    ![target.type].flat().includes('string') && written.some(({ value }) => isRounded(value));
  // The validator sees such an integer rounded, so it could not tell the choices apart.
  if (!choices.includes(undefined)) target[isInexact ? 'examples' : 'enum'] = [...new Set(choices)];
  else listed.note("An enum does not fit its schema's type, so it is not enforced.");
}

/** Adds what `node` says of values to `schema`, which already has its type and items. */
export function readValues(node: DocumentNode, schema: JsonSchema): void {
  readChoices(node, schema);
  const examples = readExamples(node, schema);
  if (examples) schema.examples = examples;
  if (!node.has('default')) return;
  const written = node.at('default');
  const value = readValue(written, schema, true);
  if (value !== undefined && (typeof value === 'object' || (schema.enum?.includes(value) ?? true)))
    schema.default = value;
  else written.note('A default does not fit its own schema, so it is not shown.');
}
