// Reads a document of any version. Beyond parsing, all work waits until its result is asked for.
import { resolve } from 'node:path';
import { throwProblem } from '../problems.js';
import { DocumentSchemas } from './definitions.js';
import type { ApiDocument, ReadOptions } from './document.js';
import type { DocumentCredential } from './document-credential.js';
import { DocumentNode } from './document-node.js';
import { declareOperation } from './operation.js';
import { findOperations } from './paths.js';
import { SecurityReader } from './security.js';
import { readServers } from './server.js';
import { isUrl, Sources } from './sources.js';

function checkVersion(top: DocumentNode): void {
  const key = top.has('openapi') ? 'openapi' : 'swagger';
  const version = top.text(key) ?? top.text('swaggerVersion');
  if (/^[23](?:\.|$)/.test(version ?? '')) return;
  const cause = version
    ? `Version ${version} is not supported.`
    : 'There is no "openapi" or "swagger" key.';
  const message = `${cause} Give a Swagger 2.0 or OpenAPI 3 document, in YAML or JSON.`;
  throwProblem(message, top.at(key).place());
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
  checkVersion(new DocumentNode(sources.entry.data, sources.entry));
  return sources;
}

export async function readDocument(file: string, options: ReadOptions): Promise<ApiDocument> {
  const { root, overlays = [], serverVariables = {} } = options;
  const sources = await openDocument(file, root, options.credential);
  const { entry } = sources;
  for (const overlay of overlays)
    (await import('./overlay.js')).applyOverlay(entry, new Sources(overlay, root).entry);

  const top = new DocumentNode(entry.data, entry);
  const found = findOperations(top);
  const servers = readServers(top, found, serverVariables);
  const security = new SecurityReader(top, found, options.variablePrefix ?? '');
  const definitions = new DocumentSchemas(top, options.definitionPrefix ?? '');
  const info = top.get('info');
  return {
    title: info.text('title') ?? '',
    version: info.exactText('version') ?? '',
    servers: servers.shared,
    tags: top.list('tags').flatMap((tag) => {
      const name = tag.text('name');
      return name ? { name, description: tag.text('description') } : [];
    }),
    credentials: security.credentials,
    security: security.shared,
    declaresSecurity: security.isDeclared,
    operations: found.map((operation) =>
      declareOperation(operation, { definitions, security, servers }),
    ),
    inputDefinitions: definitions.input.find,
    outputDefinitions: definitions.output.find,
    get files() {
      const locations = sources.everyFile().map(({ location }) => location);
      return [...locations.filter((location) => !isUrl(location)), ...overlays];
    },
    notes: ({ located = true } = {}) => sources.notes.summary(located),
  };
}
