// Reads documents from a scratch folder.
import { join } from 'node:path';
import { readDocument } from '../../generator/openapi/read.js';
import { formatProblem } from '../../generator/problems.js';
import { listedSchema } from '../../runtime/mcp/listing/listed.js';
import { scratchProject } from '../support/project.js';

export const HEAD = 'openapi: 3.1.0\ninfo: {title: Things, version: "1"}\n';

/** The first file is the entry. `overlays` names files among the others. */
export function read(files, { overlays = [], ...options } = {}) {
  const root = scratchProject(files);
  return readDocument(join(root, Object.keys(files)[0]), {
    root,
    overlays: overlays.map((name) => join(root, name)),
    ...options,
  });
}

/** A document whose one operation takes `schema` as its body. */
export const taking = (schema, schemas = {}) => ({
  openapi: '3.1.0',
  paths: { '/things': { post: { requestBody: { content: { 'application/json': { schema } } } } } },
  components: { schemas },
});

export const routesOf = (document) =>
  document.operations.map(({ method, path }) => `${method} ${path}`);

export const inputOf = (operation) => ({
  type: 'object',
  properties: Object.fromEntries(
    operation.shape().inputs.map(({ name, schema }) => [name || 'body', schema]),
  ),
});

/** The first operation's inputs as a client sees them, by wire name. */
export const listedInputs = (document) =>
  listedSchema(inputOf(document.operations[0]), document.inputDefinitions).properties;

export function notesOf(document) {
  for (const operation of document.operations)
    listedSchema(inputOf(operation), document.inputDefinitions);
  return document.notes().map(formatProblem);
}
