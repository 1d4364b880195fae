// The OpenAPI document of the action API, `POST /api`.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import {
  type Definitions,
  mapChildren,
  reachableDefinitions,
  referencedName,
} from '../../runtime/core/schema/walk.js';
import { printNotice } from '../emit/file.js';
import {
  type AppModel,
  type CapabilityModel,
  keepExposed,
  listCapabilities,
  type ProjectFile,
} from '../model/model.js';

export const ACTION_DOCUMENT = 'actions.openapi.json';

type Schemas = Record<string, JsonSchema>;

const component = (name: string): { $ref: string } => ({ $ref: `#/components/schemas/${name}` });
const asJson = (schema: object): object => ({ 'application/json': { schema } });

const FAILURE: JsonSchema = {
  type: 'object',
  required: ['ok', 'error'],
  properties: {
    ok: { const: false },
    error: {
      type: 'object',
      required: ['code', 'message'],
      properties: { code: { type: 'string' }, message: { type: 'string' } },
    },
  },
};

const META: JsonSchema = {
  description: 'What there is to know beside the data, if anything.',
  type: 'object',
  properties: {
    notes: { type: 'array', items: { type: 'string' } },
    status: { type: 'integer' },
    headers: { type: 'object', additionalProperties: { type: 'string' } },
    followUp: {
      type: 'object',
      required: ['id', 'arguments'],
      properties: { id: { type: 'string' }, arguments: { type: 'object' } },
    },
    incomplete: { const: true },
  },
};

function describeRequest(capability: CapabilityModel): JsonSchema {
  const { id, title, description, deprecated } = capability;
  const { input } = capability.signature;
  const properties = { action: { type: 'string', const: id }, ...input.properties };
  return {
    ...input,
    title,
    description,
    deprecated: deprecated || undefined,
    properties,
    required: ['action', ...(input.required ?? [])],
  };
}

/**
 * The members of `components.schemas` for `own` and the definitions that they lead to. No id holds
 * a capital, as `prefix` does.
 */
function listComponents(own: Schemas, definitions: Definitions, prefix: string): Schemas {
  const relink = (schema: JsonSchema): JsonSchema => {
    const copy = mapChildren(schema, relink);
    if (copy.$ref) copy.$ref = component(prefix + referencedName(copy.$ref)).$ref;
    return copy;
  };
  const shared = Object.entries(reachableDefinitions(Object.values(own), definitions));
  return Object.fromEntries([
    ...Object.entries(own).map(([name, schema]) => [name, relink(schema)]),
    ...shared.map(([name, schema]) => [prefix + name, relink(schema)]),
  ]);
}

export function printActionDocument(model: AppModel): ProjectFile {
  const actions = keepExposed(listCapabilities(model), 'http');
  const requests = Object.fromEntries(actions.map((each) => [each.id, describeRequest(each)]));
  const results = Object.fromEntries(
    actions.map(({ id, signature }) => [`${id}.data`, signature.output ?? {}]),
  );
  const data = {
    description: 'For each action, the schema named `ACTION.data`.',
    anyOf: Object.keys(results).map(component),
  };
  const post = {
    operationId: 'callAction',
    summary: 'Call the capability that `action` names, with the arguments beside it.',
    // Each request's schema is named after its action, which is all the mapping that the
    // discriminator needs.
    requestBody: {
      required: true,
      content: asJson({
        discriminator: { propertyName: 'action' },
        oneOf: Object.keys(requests).map(component),
      }),
    },
    responses: {
      200: {
        description: 'The call succeeded.',
        content: asJson({
          type: 'object',
          required: ['ok', 'data'],
          properties: { ok: { const: true }, data, meta: META },
        }),
      },
      default: {
        description: 'The call failed. A hidden or unknown action is 404.',
        content: asJson(component('Failure')),
      },
    },
  };
  const document = {
    'x-notice': printNotice(model),
    openapi: '3.1.0',
    info: { title: model.name, version: model.version, description: model.description },
    security: [{ bearer: [] }],
    paths: actions.length > 0 ? { '/api': { post } } : {},
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      schemas: {
        ...listComponents(requests, model.inputDefinitions, 'Request.'),
        ...listComponents(results, model.outputDefinitions, 'Reply.'),
        Failure: FAILURE,
      },
    },
  };
  return { path: ACTION_DOCUMENT, text: `${JSON.stringify(document, null, 2)}\n` };
}
