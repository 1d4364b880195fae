// Schemas in which a file may be given by its path.
import type { JsonSchema } from '../declarations.js';
import { type Definitions, FILE_SCHEMA, mapChildren } from './walk.js';

const PATH: JsonSchema = {
  type: 'string',
  description:
    'A file in the shared folder, such as report.pdf, or the path of a saved download. Give this or base64.',
};
const FILE_KEYS = Object.keys(FILE_SCHEMA.properties ?? {}).join();
/** How a listed schema names the keys of a file that lies too deep to be written out. */
const KEYS_IN_BRIEF = 'Keys: base64 (required), filename';

function mapFiles(schema: JsonSchema, change: (schema: JsonSchema) => JsonSchema): JsonSchema {
  return change(mapChildren(schema, (child) => mapFiles(child, change)));
}

const withPath = ({ required, ...file }: JsonSchema): JsonSchema => ({
  ...file,
  properties: { path: PATH, ...file.properties },
});

/** What arguments are checked against. That a file has a path or bytes is checked as it is read. */
export const allowPaths = (schema: JsonSchema): JsonSchema =>
  mapFiles(schema, (each) => (each['x-file'] ? withPath(each) : each));

export function allowPathsIn(definitions: Definitions): Definitions {
  const known = new Map<string, JsonSchema | undefined>();
  return (name) => {
    const definition = known.has(name) ? undefined : definitions(name);
    if (definition) known.set(name, allowPaths(definition));
    return known.get(name);
  };
}

/** What a model is shown. A listed schema has lost its `x-file` marks, so the keys tell a file. */
export const showPaths = (listed: JsonSchema): JsonSchema =>
  mapFiles(listed, (each) => {
    if (Object.keys(each.properties ?? {}).join() === FILE_KEYS) return withPath(each);
    const description = each.description?.replace(KEYS_IN_BRIEF, 'Keys: path or base64, filename');
    return description ? { ...each, description } : each;
  });
