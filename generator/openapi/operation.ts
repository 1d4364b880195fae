// The Operation Object. Its shape is worked out on first use.
import { once } from '../../runtime/core/once.js';
import type { DocumentSchemas } from './definitions.js';
import type { Operation, OperationShape } from './document.js';
import { requestFields } from './fields.js';
import { readParameters, readPathTemplate } from './parameter.js';
import type { FoundOperation } from './paths.js';
import { readRequestBody } from './request-body.js';
import { readResponses, replyFields, replyKind } from './response.js';
import type { SecurityReader } from './security.js';
import type { Servers } from './server.js';

interface Readers {
  definitions: DocumentSchemas;
  security: SecurityReader;
  servers: Servers;
}

function readShape(
  operation: FoundOperation,
  { definitions, security, servers }: Readers,
  contentType?: string,
): OperationShape {
  const { body, inputs } = readRequestBody(operation, definitions, contentType);
  const server = servers.of(operation);
  return {
    ...security.secure(operation, [...readParameters(operation, definitions), ...inputs]),
    ...(body && { body }),
    ...(server && { server }),
    ...readResponses(operation, definitions),
  };
}

export function declareOperation(operation: FoundOperation, readers: Readers): Operation {
  const { method, path, node, pathItem } = operation;
  const usualShape = once(() => readShape(operation, readers));
  return {
    method,
    path,
    operationId: node.text('operationId'),
    tags: node.words('tags'),
    summary: node.text('summary'),
    description: node.text('description'),
    pathText: [pathItem.text('summary'), pathItem.text('description')].filter(Boolean).join('\n\n'),
    deprecated: node.flag('deprecated') ?? false,
    template: once(() => readPathTemplate(operation)),
    place: () => node.place(),
    reply: once(() => replyKind(operation)),
    requestFields: () => requestFields(operation),
    replyFields: () => replyFields(operation),
    extension: (name) => (node.valueAt(name) === true ? operation.top : node).get(name).value,
    scopes: (scheme) => readers.security.scopesOf(operation, scheme),
    shape: (type) => (type ? readShape(operation, readers, type) : usualShape()),
  };
}
