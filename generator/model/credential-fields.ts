// Finds the fields that a document shows to hold credentials. Every reply is judged as well, so this
// adds only what a schema can tell: a format, a description, and the name of a type.
import {
  classifyName,
  isCredentialObject,
  splitName,
} from '../../plugins/withholding/credentials.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import {
  type Definitions,
  listBranches,
  listChildren,
  listTypes,
  referencedName,
} from '../../runtime/core/schema/walk.js';
import { perObject } from '../memo.js';

/** What one schema says by itself. `$` in a path stands for the place where the schema is used. */
interface Summary {
  paths: string[];
  references: { place: string; name: string }[];
}

const TOP = '$';
/** In some documents every operation reaches nearly every definition. */
const ofDefinition = perObject<Summary>();

/** Whether the value is free text or a list of it, and what the document says of it. */
function describeText(schema: JsonSchema, definitions: Definitions): JsonSchema | undefined {
  const own = listBranches(schema, definitions);
  const branches = [
    ...own,
    ...own.flatMap(({ items }) => (items ? listBranches(items, definitions) : [])),
  ];
  const types = listTypes({ anyOf: branches }, definitions);
  const isText = types.has('string') || [...types].every((type) => type === 'null');
  if (!isText || branches.some((each) => each.enum || 'const' in each)) return undefined;
  return {
    format: branches.find(({ format }) => format)?.format,
    description: branches.find(({ description }) => description)?.description,
  };
}

const NOT_SECRET_TEXT = new RegExp(
  [
    'paginat|(?:next|previous|following) (?:page|set|batch)|cursor|continuation|idempoten',
    '^(?:the |an? )?(?:unique )?(?:name|id|identifier|key|arn|path|reference|uuid) (?:of|for|to|in) ',
    'public key|publishable|redacted|masked|obfuscated|last (?:four|eight|[0-9]+) ',
  ].join('|'),
  'i',
);
const SECRET_TEXT = new RegExp(
  String.raw`\b(?:${[
    'secret|credentials?|bearer|jwt|password',
    '(?:api|access|private|auth[a-z]*|signing|licen[cs]e) (?:key|token)',
    '(?:to|for) authenticat[a-z]+|to authori[sz]e',
    'only (?:[a-z]+ ){0,3}(?:once|(?:on|at|upon) creation)',
  ].join('|')})\b`,
  'i',
);
/** What a schema's name adds to that of the thing which it describes. */
const WRAPPERS =
  /(?: (?:response|result|info|dto|details?|created?|request|item|list|model|read|resource|object))+$/;

function isCredential(
  name: string,
  owner: string,
  siblings: Record<string, JsonSchema>,
  definitions: Definitions,
): boolean {
  const kind = classifyName(name);
  const schema = siblings[name] ?? {};
  const isKey = /(?:^| )key$/.test(splitName(name));
  if (kind === 'public' || (kind === 'other' && !isKey && schema.format !== 'password'))
    return false;
  const text = describeText(schema, definitions);
  if (!text || text.format === 'password') return Boolean(text);
  const summary = text.description?.split(/\.\s|\n/, 1)[0] ?? '';
  if (/^(?:date|email|ur[il])/.test(text.format ?? '') || NOT_SECRET_TEXT.test(summary))
    return false;
  if (kind === 'sure') return true;
  // Beside a value, a key is only a name. Only a public key is shown with its fingerprint.
  if (isKey && ('value' in siblings || 'fingerprint' in siblings)) return false;
  const isOwned = isCredentialObject(splitName(owner).replace(WRAPPERS, ''));
  if (kind === 'value') return isOwned || (isKey && SECRET_TEXT.test(summary));
  return SECRET_TEXT.test(summary);
}

function summarise(root: JsonSchema, rootName: string, definitions: Definitions): Summary {
  const summary: Summary = { paths: [], references: [] };
  const pending = [{ schema: root, place: TOP, owner: rootName }];
  for (const { schema, place, owner } of pending) {
    if (schema.$ref) summary.references.push({ place, name: referencedName(schema.$ref) });
    const { properties } = schema;
    for (const child of listChildren(properties ? { ...schema, properties: {} } : schema))
      pending.push({ schema: child, place, owner });
    if (!properties) continue;
    for (const [name, property] of Object.entries(properties)) {
      if (typeof property !== 'object' || !property) continue;
      pending.push({ schema: property, place: name, owner: name });
      if (!isCredential(name, owner, properties, definitions)) continue;
      // A name of one common word would count far beyond this place.
      const isTelling = classifyName(name) === 'sure' || splitName(name).includes(' ');
      summary.paths.push(isTelling ? name : `${place}.${name}`);
    }
  }
  return summary;
}

/** Names that count at any depth, and `parent.name` for names that are credentials only there. */
export function findCredentialFields(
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
      if (!definition) continue;
      const work = (): Summary => summarise(definition, reference.name, definitions);
      pending.push({ summary: ofDefinition(definition, work), at: place });
    }
  }
  return [...found];
}
