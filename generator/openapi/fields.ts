// The names in a request or a reply, read from the schema as written. Naming an operation and judging
// its effect ask for them at start-up, when converting the schemas would take too long.
import type { Field, Operation } from './document.js';
import type { DocumentNode } from './document-node.js';
import { listMedia } from './media-type.js';
import type { FoundOperation } from './paths.js';

const MAX_NESTING = 3;
const MAX_PARTS = 24;
const SCALAR = /^(?:string|integer|number|boolean)$/;
const LIST_FIELD =
  /^_?(?:data|items|results?|values?|entries|records|content|elements|objects|list|rows|resources|hits)$/i;
const PAGING_FIELD =
  /total|count$|^count|page|next|prev|cursor|offset|limit|more|link|meta|incomplete|^(?:ok|success|size|start|end|uri)$/i;

/** A schema with those that it is made of. A list stands for its items. */
function listParts(written: DocumentNode, parts: DocumentNode[] = [], nesting = 0): DocumentNode[] {
  const schema = written.resolved();
  if (!schema.exists || parts.length >= MAX_PARTS) return parts;
  parts.push(schema);
  if (nesting === MAX_NESTING) return parts;
  for (const key of schema.keys()) {
    if (key === 'items') listParts(schema.at(key), parts, nesting + 1);
    else if (key === 'allOf' || key === 'anyOf' || key === 'oneOf')
      for (const part of schema.at(key).children()) listParts(part, parts, nesting + 1);
  }
  return parts;
}

const toField = (name: string, schema: DocumentNode): Field => ({
  name,
  choices: () =>
    listParts(schema).flatMap((part) => [...part.words('enum'), ...part.words('const')]),
  fields: () => listFields(schema),
});

const listProperties = (schema: DocumentNode): DocumentNode[] =>
  listParts(schema).flatMap((part) => part.get('properties').children());

export const listFields = (schema: DocumentNode): Field[] =>
  listProperties(schema).map((property) => toField(property.key, property));

export const isList = (schema: DocumentNode): boolean =>
  listParts(schema).some((part) => part.has('items') || part.words('type').includes('array'));

/** The body's fields, and the parameters of the query and of a form. */
export function requestFields({ node, parameters }: FoundOperation): Field[] {
  const body = listMedia(node.get('requestBody')).find(({ schema }) => schema.exists);
  const others = parameters().flatMap(({ in: location, name, node }) => {
    if (location === 'body') return listFields(node.at('schema'));
    if (location !== 'query' && location !== 'formdata') return [];
    return toField(name, node.has('schema') ? node.at('schema') : node);
  });
  return body ? [...listFields(body.schema), ...others] : others;
}

export function judgeReply(schema: DocumentNode): ReturnType<Operation['reply']> {
  if (isList(schema)) return 'list';
  const fields = listProperties(schema);
  if (fields.length === 0)
    return SCALAR.test(schema.resolved().words('type')[0] ?? '') ? 'other' : 'unknown';
  if (fields.some(({ key }) => key === 'id')) return 'other';
  const substance = fields.filter(({ key }) => !PAGING_FIELD.test(key));
  const isEnvelope =
    substance.length === 1 || (substance.length < fields.length && substance.length <= 3);
  const holders = [
    ...fields.filter(({ key }) => LIST_FIELD.test(key)),
    ...(isEnvelope ? substance : []),
  ];
  return holders.some(isList) ? 'list' : 'other';
}
