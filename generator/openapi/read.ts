// Reads a document of any version. Beyond parsing, all work waits until its result is asked for.
import { resolve } from 'node:path';
import { createDocumentSchemas } from './definitions.js';
import type { ApiDocument, ReadOptions } from './document.js';
import type { DocumentCredential } from './document-credential.js';
import { type DocumentNode, toNode } from './document-node.js';
import { declareOperation } from './operation.js';
import { findOperations } from './paths.js';
import { readSecurity } from './security.js';
import { readServers } from './server.js';
import { isUrl, Sources } from './sources.js';

function checkVersion(top: DocumentNode): void {
  const key = top.has('openapi') ? 'openapi' : 'swagger';
  const version = top.text(key) ?? top.text('swaggerVersion');
  if (/^[23](?:\.|$)/.test(version ?? '')) return;
  const cause = version
    ? `Version ${version} is not supported.`
    : 'There is no "openapi" or "swagger" key.';
  top.at(key).refuse(`${cause} Give a Swagger 2.0 or OpenAPI 3 document, in YAML or JSON.`);
}

/**
 * Parses the entry, which is a path or an http(s) URL, and makes sure that it is an OpenAPI
 * document.
 */
export async function openDocument(
  file: string,
  root: string,
  credential?: DocumentCredential,
): Promise<Sources> {
  const sources = isUrl(file)
    ? await (await import('./fetch-document.js')).fetchDocument(file, root, credential)
    : new Sources(resolve(root, file), root);
  checkVersion(toNode(sources.entry));
  return sources;
}

export async function readDocument(file: string, options: ReadOptions): Promise<ApiDocument> {
  const { root, overlays = [], serverVariables = {} } = options;
  const sources = await openDocument(file, root, options.credential);
  const { entry } = sources;
  for (const overlay of overlays)
    (await import('./overlay.js')).applyOverlay(entry, toNode(new Sources(overlay, root).entry));

  const top = toNode(entry);
  const schemas = createDocumentSchemas(options.definitionPrefix ?? '');
  const found = findOperations(top, schemas);
  const servers = readServers(top, found, serverVariables);
  const { secure, ...security } = readSecurity(top, found, options.variablePrefix ?? '');
  const info = top.get('info');
  return {
    title: info.text('title') ?? '',
    version: info.exactText('version') ?? '',
    servers: servers.shared,
    tags: top.list('tags').flatMap((tag) => {
      const name = tag.text('name');
      return name ? { name, description: tag.text('description') } : [];
    }),
    ...security,
    operations: found.map((operation) => declareOperation(operation, secure, servers)),
    inputDefinitions: schemas.input.find,
    outputDefinitions: schemas.output.find,
    get files() {
      const locations = sources.everyFile().map(({ location }) => location);
      return [...locations.filter((location) => !isUrl(location)), ...overlays];
    },
    listPaths: () => sources.listPaths(),
    notes: ({ located = true } = {}) => sources.notes.summary(located),
  };
}
