// The Operation Object. Its shape is worked out on first use.
import { once } from '../../runtime/core/once.js';
import type { DocumentSchemas } from './definitions.js';
import type { Operation, OperationShape } from './document.js';
import type { DocumentNode } from './document-node.js';
import { judgeReply, listFields, requestFields } from './fields.js';
import { readParameters, readPathTemplate } from './parameter.js';
import type { FoundOperation } from './paths.js';
import { readRequestBody } from './request-body.js';
import { offeredBy, readResponses } from './response.js';
import type { SecurityReader } from './security.js';
import type { Servers } from './server.js';

interface Readers {
  definitions: DocumentSchemas;
  security: SecurityReader;
  servers: Servers;
}

export function declareOperation(
  operation: FoundOperation,
  { definitions, security, servers }: Readers,
): Operation {
  const { method, path, node, pathItem } = operation;
  const template = once(() => readPathTemplate(operation));
  const offered = once(() => offeredBy(operation));
  // With no schema, this is a node that does not exist.
  const findReply = (): DocumentNode =>
    offered().find(({ schema }) => schema.exists)?.schema ?? node.get('responses').at('schema');
  const readShape = (contentType?: string): OperationShape => {
    const { body, inputs } = readRequestBody(operation, definitions, contentType);
    const server = servers.of(operation);
    const parameters = readParameters(operation, template().path, definitions);
    return {
      ...security.secure(operation, [...parameters, ...inputs]),
      ...(body && { body }),
      ...(server && { server }),
      ...readResponses(operation, offered(), definitions),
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
    extension: (name) => (node.valueAt(name) === true ? operation.top : node).get(name).value,
    scopes: (scheme) => security.scopesOf(operation, scheme),
    shape: (type) => (type ? readShape(type) : usualShape()),
  };
}
