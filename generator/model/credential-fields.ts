// Finds the fields that a document shows to hold credentials.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import {
  branchesOf,
  childrenOf,
  type Definitions,
  referencedName,
  typesOf,
} from '../../runtime/core/schema/walk.js';
import { isWebhookSettings, judgeField } from '../naming/credential-fields.js';

/** What one schema says by itself. `$` in a path stands for the place where the schema is used. */
interface Summary {
  paths: string[];
  references: { place: string; name: string }[];
}

const TOP = '$';
const summaries = new WeakMap<JsonSchema, Summary>();

/** Whether the value is free text or a list of it, and what the document says of it. */
function describeText(schema: JsonSchema, definitions: Definitions): JsonSchema | undefined {
  const own = branchesOf(schema, definitions);
  const branches = [
    ...own,
    ...own.flatMap(({ items }) => (items ? branchesOf(items, definitions) : [])),
  ];
  const types = typesOf({ anyOf: branches }, definitions);
  const isText = types.has('string') || [...types].every((type) => type === 'null');
  if (!isText || branches.some((each) => each.enum || 'const' in each)) return undefined;
  return {
    format: branches.find(({ format }) => format)?.format,
    description: branches.find(({ description }) => description)?.description,
  };
}

function summarise(root: JsonSchema, rootName: string, definitions: Definitions): Summary {
  const known = summaries.get(root);
  if (known) return known;
  const summary: Summary = { paths: [], references: [] };
  const pending = [{ schema: root, place: TOP, owner: rootName }];
  for (const { schema, place, owner } of pending) {
    if (schema.$ref) summary.references.push({ place, name: referencedName(schema.$ref) });
    const { properties } = schema;
    for (const child of childrenOf(properties ? { ...schema, properties: {} } : schema))
      pending.push({ schema: child, place, owner });
    if (!properties) continue;
    for (const [name, property] of Object.entries(properties)) {
      if (typeof property !== 'object' || !property) continue;
      pending.push({ schema: property, place: name, owner: name });
      if (isWebhookSettings(name, owner) && !property.properties)
        summary.paths.push(`${name}.secret`);
      const verdict = judgeField(name, owner, properties, () =>
        describeText(property, definitions),
      );
      if (verdict) summary.paths.push(verdict === 'anywhere' ? name : `${place}.${name}`);
    }
  }
  summaries.set(root, summary);
  return summary;
}

/** Names that count at any depth, and `parent.name` for names that are credentials only there. */
export function credentialFieldsIn(
  schema: JsonSchema,
  name: string,
  definitions: Definitions,
): string[] {
  const found = new Set<string>();
  const seen = new Set<string>();
  const pending = [{ summary: summarise(schema, name, definitions), at: TOP }];
  for (const { summary, at } of pending) {
    for (const path of summary.paths)
      found.add(path.startsWith(`${TOP}.`) ? at + path.slice(1) : path);
    for (const reference of summary.references) {
      const place = reference.place === TOP ? at : reference.place;
      const key = `${place} ${reference.name}`;
      const definition = !seen.has(key) && definitions(reference.name);
      seen.add(key);
      if (definition)
        pending.push({ summary: summarise(definition, reference.name, definitions), at: place });
    }
  }
  return [...found];
}
