// The OpenAPI document of the action API, `POST /api`.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import {
  type Definitions,
  mapChildren,
  reachableDefinitions,
  referencedName,
} from '../../runtime/core/schema/walk.js';
import { createMemo, perCapability } from '../memo.js';
import { type AppModel, capabilitiesOf, exposedOf } from '../model/model.js';
import { type GeneratedFile, generatedFile, noticeOf } from './file.js';
import { printJson } from './literal.js';

const INDENT = ' '.repeat(6);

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

const requestOf = perCapability((capability): JsonSchema => {
  const { id, title, description, deprecated } = capability;
  const { input } = capability.signature();
  const properties = { action: { type: 'string', const: id }, ...input.properties };
  return {
    ...input,
    title,
    description,
    deprecated: deprecated || undefined,
    properties,
    required: ['action', ...(input.required ?? [])],
  };
});

const printed = createMemo<string>();

/**
 * The members of `components.schemas` for `own` and the definitions that they lead to. No id holds
 * a capital, as `prefix` does.
 */
function* printComponents(
  own: [string, JsonSchema][],
  definitions: Definitions,
  prefix: string,
): Generator<string> {
  const relink = (schema: JsonSchema): JsonSchema => {
    const copy = mapChildren(schema, relink);
    if (copy.$ref) copy.$ref = component(prefix + referencedName(copy.$ref)).$ref;
    return copy;
  };
  const print = (name: string, schema: JsonSchema): string =>
    `${INDENT}"${name}": ${printed(schema, prefix, () => printJson(relink(schema)).replaceAll('\n', `\n${INDENT}`))},\n`;
  const shared = reachableDefinitions(
    own.map(([, schema]) => schema),
    definitions,
  );
  for (const [name, schema] of own) yield print(name, schema);
  for (const [name, schema] of Object.entries(shared)) yield print(prefix + name, schema);
}

export function emitActionDocument(model: AppModel): GeneratedFile {
  const actions = exposedOf(capabilitiesOf(model), 'http');
  const requests = actions.map((action): [string, JsonSchema] => [
    action.id,
    requestOf(action, model),
  ]);
  const results = actions.map((action): [string, JsonSchema] => [
    `${action.id}.data`,
    action.signature().output ?? {},
  ]);
  const data = {
    description: 'For each action, the schema named `ACTION.data`.',
    anyOf: results.map(([name]) => component(name)),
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
        oneOf: requests.map(([name]) => component(name)),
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
  const text = printJson({
    'x-notice': noticeOf(model),
    openapi: '3.1.0',
    info: { title: model.name, version: model.version, description: model.description },
    security: [{ bearer: [] }],
    paths: actions.length > 0 ? { '/api': { post } } : {},
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      schemas: { Failure: FAILURE },
    },
  });
  const at = text.lastIndexOf(`${INDENT}"Failure"`);
  // The schemas are most of the file. Printed one by one, they take little memory, and --watch can
  // keep them.
  function* parts(): Generator<string> {
    yield text.slice(0, at);
    yield* printComponents(requests, model.inputDefinitions, 'Request.');
    yield* printComponents(results, model.outputDefinitions, 'Reply.');
    yield `${text.slice(at)}\n`;
  }
  return generatedFile(model, 'actions.openapi.json', parts());
}
