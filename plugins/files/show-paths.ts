// Shows a model that a file may be given by its path.
import { allowPath, FILE_SCHEMA, type JsonSchema, mapChildren } from '../../runtime/core/index.js';

const PATH: JsonSchema = {
  type: 'string',
  description:
    'A file in the shared folder, such as report.pdf, or the path of a saved download. Give this or base64.',
};
const FILE_KEYS = Object.keys(FILE_SCHEMA.properties ?? {}).join();
/** How a listed schema names the keys of a file that lies too deep to be written out. */
const KEYS_IN_BRIEF = 'Keys: base64 (required), filename';

/** A listed schema has lost its `x-file` marks, so the keys tell a file. */
export function showPaths(listed: JsonSchema): JsonSchema {
  if (Object.keys(listed.properties ?? {}).join() === FILE_KEYS) return allowPath(listed, PATH);
  const description = listed.description?.replace(KEYS_IN_BRIEF, 'Keys: path or base64, filename');
  return { ...mapChildren(listed, showPaths), ...(description && { description }) };
}
