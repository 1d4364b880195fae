// The Operation Object. Its shape is worked out on first use.
import { once } from '../../runtime/core/once.js';
import type { Operation, OperationShape } from './document.js';
import type { DocumentNode } from './document-node.js';
import { judgeReply, listFields, requestFields } from './fields.js';
import { readParameters, readPathTemplate } from './parameter.js';
import type { FoundOperation } from './paths.js';
import { readRequestBody } from './request-body.js';
import { listOffered, readResponses } from './response.js';
import { type DocumentSecurity, listScopes } from './security.js';
import type { Servers } from './server.js';

export function declareOperation(
  operation: FoundOperation,
  secure: DocumentSecurity['secure'],
  servers: Servers,
): Operation {
  const { method, path, node, pathItem } = operation;
  const template = once(() => readPathTemplate(operation));
  const offered = once(() => listOffered(operation));
  // With no schema, this is a node that does not exist.
  const findReply = (): DocumentNode =>
    offered().find(({ schema }) => schema.exists)?.schema ?? node.get('responses').at('schema');
  const readShape = (contentType?: string): OperationShape => {
    const { body, inputs } = readRequestBody(operation, contentType);
    const server = servers.findOwn(operation);
    const parameters = readParameters(operation, template().path);
    return {
      ...secure(node, [...parameters, ...inputs]),
      ...(body && { body }),
      ...(server && { server }),
      ...readResponses(operation, offered()),
    };
  };
  const usualShape = once(readShape);
  return {
    method,
    path,
    operationId: node.text('operationId'),
    tags: node.words('tags'),
    summary: node.text('summary'),
    description: node.text('description'),
    pathText: [pathItem.text('summary'), pathItem.text('description')].filter(Boolean).join('\n\n'),
    deprecated: node.flag('deprecated') ?? false,
    template,
    place: () => node.place(),
    reply: once(() => judgeReply(findReply())),
    requestFields: () => requestFields(operation),
    replyFields: () => listFields(findReply()),
    extension: (name) => (node.valueAt(name) === true ? node.top : node).get(name).value,
    scopes: (scheme) => listScopes(node, scheme),
    shape: (type) => (type ? readShape(type) : usualShape()),
  };
}
