// An imported app over a loopback API that keeps records.
import { devNull } from 'node:os';
import { onTestFinished } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { getData } from '../../runtime/core/result.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { Runtime } from '../../runtime/runtime.js';
import { json, object, projectOf, reply } from '../import/documents.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';
import { scratchProject } from '../support/project.js';

const text = { type: 'string' };
const FIELDS = {
  name: text,
  site: text,
  heat: { type: 'integer' },
  password: text,
  limits: object({ low: { type: 'integer' }, high: { type: 'integer' } }),
  tags: { type: 'array', items: text },
  shelves: {
    type: 'array',
    items: object({ name: text, glaze: text, load: { type: 'integer' } }),
    'x-kubernetes-patch-merge-key': 'name',
  },
};
export const KILN = object(FIELDS);
export const kiln = () => ({
  name: 'North',
  site: 'Yard',
  heat: 900,
  password: 'stored-secret',
  limits: { low: 1, high: 9 },
  tags: ['a'],
  shelves: [
    { name: 'top', glaze: 'red', load: 3 },
    { name: 'low', glaze: 'blue', load: 5 },
  ],
});

const isRecord = (value) => value?.constructor === Object;
export function merge(stored, patch) {
  if (!isRecord(patch)) return patch;
  const merged = { ...(isRecord(stored) && stored) };
  for (const [key, value] of Object.entries(patch))
    if (value === null) delete merged[key];
    else merged[key] = merge(merged[key], value);
  return merged;
}

const parameters = [{ name: 'id', in: 'path', required: true, schema: text }];

/** `put` is `replaces` or `keeps`. `before(request)` may answer in the API's place. */
export async function openKilns({
  put = 'replaces',
  wrap = (data) => data,
  etags = true,
  patchBody = { content: { 'application/merge-patch+json': { schema: KILN } } },
  manifest = '',
  policy = 'allow: ["*"]',
  before = () => undefined,
  options = {},
  schema = KILN,
  putBody = json(schema),
  readQuery = [],
  putQuery = [],
} = {}) {
  const root = projectOf(
    {
      'GET /kilns/{id}': {
        parameters: [...parameters, ...readQuery],
        summary: 'Get a kiln',
        ...reply(schema),
      },
      'PUT /kilns/{id}': {
        parameters: [...parameters, ...putQuery],
        summary: 'Replace a kiln',
        requestBody: putBody,
      },
      'PATCH /kilns/{id}': { parameters, summary: 'Update a kiln', requestBody: patchBody },
      'POST /kilns': { summary: 'Create a kiln', requestBody: json(KILN) },
    },
    `  operations:
    GET /kilns/{id}: { id: kiln.kiln.get }
    POST /kilns: { id: kiln.kiln.create, risk: normal, reason: Tests. }
    PUT /kilns/{id}: { id: kiln.kiln.replace, risk: normal, reason: Tests., replaces: ${put === 'replaces'} }
    PATCH /kilns/{id}: { id: kiln.kiln.update, risk: normal, reason: Tests. }
${manifest}`,
    { 'manifests/shop/app.policy.yaml': policy },
  );
  const state = { kilns: { 1: kiln(), 2: kiln() }, version: 1 };
  const api = await mockApi((request) => {
    const { method, url, headers, body } = request;
    const own = before(request, state);
    if (own) return own;
    const id = url.split(/[/?]/)[2] ?? '3';
    if (!state.kilns[id] && ['GET', 'PATCH'].includes(method)) return { status: 404 };
    if (method !== 'GET') {
      if (headers['if-match'] && headers['if-match'] !== `"${state.version}"`)
        return { status: 412 };
      const given = JSON.parse(body);
      const keeps =
        method === 'PATCH' ? merge(state.kilns[id], given) : { ...state.kilns[id], ...given };
      state.kilns[id] = method === 'PUT' && put === 'replaces' ? given : keeps;
      state.version++;
    }
    return {
      json: wrap({ id, revision: state.version, ...state.kilns[id] }),
      headers: etags ? { etag: `"${state.version}"` } : {},
    };
  });
  const env = {
    BASE_URL: api.origin,
    AUDIT_LOG: devNull,
    STORE_URL: `file:${scratchProject()}`,
    MCP_SCRIPTS: 'on',
  };
  const model = await loadApp(root, 'shop');
  const runtime = new Runtime(await declareApp(model), env, options);
  onTestFinished(() => runtime.close());
  const call = (action, values = {}, more = {}) =>
    runtime.call({
      id: `kiln.kiln.${action}`,
      arguments: { id: '1', ...values },
      caller: runtime.localCaller,
      surface: 'mcp',
      ...more,
    });
  const toolset = new Toolset(runtime);
  const tool = async (name, values, caller = runtime.localCaller) =>
    runtime.call((await toolset.resolve(name, { arguments: values, caller })).call);
  const undo = (changeId, caller = undefined) =>
    tool('catalog_change_undo', { changeId }, caller).then(getData);
  const methods = () => api.requests.splice(0).map(({ method }) => method);
  return { call, tool, undo, state, api, methods, root, env, model };
}
