// The Paths Object: finds every operation, and notes whatever looks like one and cannot be called.
import { isRecord } from '../../runtime/core/json.js';
import { once } from '../../runtime/core/once.js';
import type { DocumentSchemas } from './definitions.js';
import type { DocumentNode } from './document-node.js';

const METHOD = /^(?:get|put|post|delete|options|head|patch|trace|query)$/i;
const UNREADABLE = 'An operation or a path cannot be read, so it is left out.';

export interface FoundParameter {
  /** In lower case. */
  in: string;
  name: string;
  node: DocumentNode;
}

export interface FoundOperation {
  /** In upper case. */
  method: string;
  path: string;
  node: DocumentNode;
  pathItem: DocumentNode;
  schemas: DocumentSchemas;
  /** Its own parameters, and those of its path that it does not replace. */
  parameters(location?: string): FoundParameter[];
}

function listParameters(...holders: DocumentNode[]): FoundParameter[] {
  const parameters = new Map<string, FoundParameter>();
  for (const written of holders.flatMap((holder) => holder.get('parameters').children())) {
    const node = written.resolved();
    const location = node.text('in')?.toLowerCase();
    const name = location === 'body' ? '' : node.exactText('name');
    const key = `${location} ${location === 'header' ? name?.toLowerCase() : name}`;
    if (location && name !== undefined) parameters.set(key, { in: location, name, node });
    else if (!node.dangles) written.note('A parameter lacks "name" or "in", so it is left out.');
  }
  return [...parameters.values()];
}

function readPath(written: DocumentNode, parameters: FoundOperation['parameters']): string {
  const path = written.key.startsWith('/') ? written.key : `/${written.key}`;
  const mended = path.replace(/(?<=\/):(\w+)/g, (whole, word) =>
    parameters('path').some(({ name }) => name === word) ? `{${word}}` : whole,
  );
  if (mended !== written.key)
    written.note(
      'A path is not written as /things/{id}, so it is read as if it were.',
      written.key,
    );
  return mended;
}

function listOperations(written: DocumentNode, schemas: DocumentSchemas): FoundOperation[] {
  const pathItem = written.resolved();
  if (pathItem.dangles || (pathItem.exists && !isRecord(pathItem.value)))
    written.note(UNREADABLE, written.key);
  const entries = pathItem.children().flatMap((entry) => {
    if (METHOD.test(entry.key)) return entry;
    if (entry.key === 'additionalOperations') return entry.resolved().children();
    if (entry.has('responses'))
      entry.note(
        'An operation has no HTTP method, so it is left out.',
        `${entry.key} ${written.key}`,
      );
    return [];
  });
  return entries.flatMap((entry) => {
    const method = entry.key.toUpperCase();
    const node = entry.resolved();
    if (node.dangles || !isRecord(node.value) || !/^[A-Z][A-Z0-9_-]*$/.test(method)) {
      entry.note(UNREADABLE, `${method} ${written.key}`);
      return [];
    }
    const listAll = once(() => listParameters(pathItem, node));
    const parameters = (location?: string): FoundParameter[] =>
      location ? listAll().filter((each) => each.in === location) : listAll();
    return { method, path: readPath(written, parameters), node, pathItem, schemas, parameters };
  });
}

export function findOperations(top: DocumentNode, schemas: DocumentSchemas): FoundOperation[] {
  const found = new Map<string, FoundOperation>();
  for (const written of [...top.get('paths').children(), ...top.get('x-ms-paths').children()]) {
    for (const operation of written.key.startsWith('x-') ? [] : listOperations(written, schemas)) {
      const key = `${operation.method} ${operation.path}`;
      if (found.has(key))
        operation.node.note('An operation is declared twice, so only the last counts.', key);
      found.set(key, operation);
    }
  }
  const webhooks = top.get('webhooks').children();
  const callbacks = [...found.values()].flatMap(({ node }) => node.at('callbacks').children());
  for (const sent of [...webhooks, ...callbacks])
    sent.note(
      'Webhooks and callbacks are sent by the API, so they are not capabilities.',
      sent.key,
    );
  return [...found.values()];
}
