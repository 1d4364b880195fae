// An imported app with a policy, run in this process against a loopback API.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';
import { scratchProject } from '../support/project.js';

const text = { type: 'string' };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const json = (schema) => ({ content: { 'application/json': { schema } } });
const inPath = (name) => ({ name, in: 'path', required: true, schema: text });
const operation = (tag, summary, more = {}) => ({
  tags: [tag],
  summary,
  responses: { 200: { description: 'OK' } },
  ...more,
});

export const DOCUMENT = {
  openapi: '3.0.3',
  info: { title: 'Bank', version: '1.0.0' },
  paths: {
    '/spaces/{space}/notes': {
      parameters: [inPath('space')],
      get: operation('note', 'List notes'),
      post: operation('note', 'Create a note', { requestBody: json(object({ body: text })) }),
    },
    '/boards/{id}': {
      parameters: [inPath('id')],
      patch: operation('board', 'Update a board', {
        requestBody: json(
          object(
            {
              title: text,
              private: { type: 'boolean', nullable: true },
              settings: object({}),
              rows: { type: 'array', items: object({ size: {} }) },
            },
            { additionalProperties: true },
          ),
        ),
      }),
    },
    '/cards/{id}': {
      parameters: [inPath('id')],
      patch: operation('board', 'Update a card', {
        requestBody: {
          content: {
            'application/json-patch+json': { schema: { type: 'array', items: { type: 'object' } } },
          },
        },
      }),
    },
    '/refunds': {
      post: operation('payment', 'Create a refund', {
        requestBody: json(object({ amount: { type: 'integer' }, currency: text })),
      }),
    },
  },
};

const APP = `name: bank
version: 1.0.0
api:
  openapi: openapi.json
  operations:
    GET /spaces/{space}/notes: { id: note.note.list }
    POST /spaces/{space}/notes: { id: note.note.create }
    PATCH /boards/{id}: { id: board.board.update }
    PATCH /cards/{id}: { id: board.card.update }
    POST /refunds: { id: payment.refund.create, risk: high }
`;

export const bankProject = (policy = undefined, document = DOCUMENT) =>
  scratchProject({
    'manifests/bank/app.yaml': APP,
    'manifests/bank/openapi.json': document,
    ...(policy !== undefined && { 'manifests/bank/app.policy.yaml': policy }),
  });

export const loadBank = (policy = undefined, document = DOCUMENT) =>
  loadApp(bankProject(policy, document), 'bank');

export async function openBank(policy = undefined, env = {}, options = {}) {
  const api = await mockApi();
  const folder = scratchProject();
  const AUDIT_LOG = join(folder, 'audit.log');
  const variables = {
    BASE_URL: api.origin,
    STORE_URL: `file:${folder}`,
    MCP_ACCESS: 'high',
    AUDIT_LOG,
    ...env,
  };
  const app = await declareApp(await loadBank(policy));
  const replica = () => {
    const runtime = new Runtime(app, variables, options);
    onTestFinished(() => runtime.close());
    const call = (
      id,
      values = {},
      { name = 'ann', access = 'write', groups = undefined, owner = undefined, ...more } = {},
    ) =>
      runtime.call({
        id,
        arguments: values,
        caller: { name, access, groups, owner },
        surface: 'http',
        ...more,
      });
    /** `runs`, `waits` or `refused`. */
    const verdict = (id, values = {}, more = {}) =>
      call(id, values, more).then(
        () => 'runs',
        (error) =>
          ({ confirmation_required: 'waits', forbidden: 'refused' })[error.code] ?? error.message,
      );
    return { runtime, call, verdict };
  };
  const audit = () =>
    readFileSync(AUDIT_LOG, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { ...replica(), replica, api, audit };
}
