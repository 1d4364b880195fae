// The names in a request or a reply, read from the schema as written. Judging an operation's effect
// asks for them at start-up, when converting the schemas would take too long.
import type { Field } from './document.js';
import type { DocumentNode } from './document-node.js';
import { listMedia } from './media-type.js';
import type { FoundOperation } from './paths.js';

const MAX_NESTING = 3;
const MAX_PARTS = 24;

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

export const listFields = (schema: DocumentNode): Field[] =>
  listParts(schema).flatMap((part) =>
    part
      .get('properties')
      .children()
      .map((property) => toField(property.key, property)),
  );

/** The body's fields, and the parameters of the query and of a form. */
export function requestFields({ node, parameters }: FoundOperation): Field[] {
  const body = listMedia(node.get('requestBody')).find(({ schema }) => schema.exists);
  const others = parameters().flatMap((parameter) => {
    const [location, schema] = [parameter.text('in'), parameter.at('schema')];
    if (location === 'body') return listFields(schema);
    return location === 'query' || location === 'formData'
      ? toField(parameter.text('name') ?? '', schema.exists ? schema : parameter)
      : [];
  });
  return body ? [...listFields(body.schema), ...others] : others;
}
