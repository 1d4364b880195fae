// An imported issue tracker, whose writes are all undecided, and the API behind it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { createAppHandler } from '../../runtime/embed/handler.js';
import { McpApp } from '../../runtime/mcp/mcp-app.js';
import { Runtime } from '../../runtime/runtime.js';
import { openBrowser } from '../shared-sign-in/stand-ins.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';
import { scratchProject } from '../support/project.js';

export const API_TOKEN = 'horse-battery-9';
export const SITE = 'https://tools.example.com';
const TOKENS =
  'token-of-ada name=ada, token-of-bob name=bob groups=leads, token-of-eve name=eve, token-of-reader name=ada access=read';

const [text, integer] = [{ type: 'string' }, { type: 'integer' }];
const json = (schema) => ({ content: { 'application/json': { schema } } });
const object = (properties) => ({ type: 'object', properties });
const fields = { title: text, state: text, body: text, cost: integer, duplicate: integer };
const issue = object({ number: integer, ...fields });
const operation = (summary, reply, body = undefined) => ({
  summary,
  ...(body && { requestBody: json(body) }),
  responses: { 200: { description: 'OK', ...json(reply) } },
});
const parameters = [{ name: 'number', in: 'path', required: true, schema: integer }];
const DOCUMENT = {
  openapi: '3.0.3',
  info: { title: 'Tracker', version: '1.0.0' },
  components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  security: [{ token: [] }],
  paths: {
    '/issues': {
      get: operation('List open issues', { type: 'array', items: issue }),
      post: operation('Open an issue', issue, object(fields)),
    },
    '/issues/{number}': {
      parameters,
      get: operation('Get an issue', issue),
      patch: operation('Edit an issue', issue, object(fields)),
      delete: operation('Delete an issue for good', object({})),
    },
    '/issues/{number}/comments': {
      parameters,
      post: operation('Add a comment', object({ id: integer }), object({ body: text })),
    },
  },
};
const APP = `name: tracker
version: 1.0.0
api:
  openapi: openapi.json
  withhold: [cost]
  operations:
    GET /issues: { id: issue.issue.list }
    POST /issues: { id: issue.issue.create }
    GET /issues/{number}: { id: issue.issue.get }
    PATCH /issues/{number}: { id: issue.issue.update }
    DELETE /issues/{number}: { id: issue.issue.delete, risk: high, approved: For the tests. }
    POST /issues/{number}/comments: { id: issue.comment.create }
`;

export const trackerProject = (policy = undefined) =>
  scratchProject({
    'manifests/tracker/app.yaml': APP,
    'manifests/tracker/openapi.json': DOCUMENT,
    ...(policy && { 'manifests/tracker/app.policy.yaml': policy }),
  });

/** `failing` holds requests, such as `PATCH /issues/2`, that fail once. */
export async function startTracker(count = 3) {
  const make = (number) => ({ number, title: `Flaky test ${number}`, state: 'open', cost: 7731 });
  const issues = Array.from({ length: count }, (_, index) => make(index + 1));
  const failing = new Set();
  let comments = 100;
  const api = await mockApi(({ method, url, body }) => {
    if (failing.delete(`${method} ${url}`)) return { status: 409 };
    const [, , number, part] = url.split('/');
    const given = body.length > 0 ? JSON.parse(body) : {};
    if (!number && method === 'GET')
      return { json: issues.filter(({ state }) => state === 'open') };
    if (!number) return { json: issues[issues.push({ ...make(issues.length + 1), ...given }) - 1] };
    const found = issues[number - 1];
    if (!found) return { status: 404 };
    return { json: part ? { id: ++comments, ...given } : Object.assign(found, given) };
  });
  const writes = () =>
    api.requests
      .filter(({ method }) => method !== 'GET')
      .map(({ method, url, body }) => `${method} ${url} ${body}`.trim());
  const folder = scratchProject();
  const env = {
    BASE_URL: api.origin,
    TOKEN: API_TOKEN,
    STORE_URL: `file:${folder}/store`,
    AUDIT_LOG: join(folder, 'audit.log'),
    MCP_SCRIPTS: 'on',
    MCP_APPROVAL_WAIT_SECONDS: '0',
  };
  const audit = () =>
    readFileSync(env.AUDIT_LOG, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { api, issues, failing, writes, env, folder, audit };
}

const apps = new Map();
function loadTracker(policy) {
  if (!apps.has(policy))
    apps.set(policy, loadApp(trackerProject(policy), 'tracker').then(declareApp));
  return apps.get(policy);
}

/** An agent whose client asks `answer(message, form)`. It says yes by default. */
export async function openAgent({
  count = 3,
  policy = undefined,
  env = {},
  options = {},
  answer = undefined,
} = {}) {
  const tracker = await startTracker(count);
  const runtime = new Runtime(await loadTracker(policy), { ...tracker.env, ...env }, options);
  onTestFinished(() => runtime.close());
  const app = new McpApp(runtime);
  const questions = [];
  const call = async (name, input) => {
    const { isError, content } = await app.callTool({
      ...app.localSender,
      name,
      input,
      transport: 'embedded',
      signal: new AbortController().signal,
      clientCapabilities: { elicitation: {} },
      async elicit({ message, requestedSchema }) {
        questions.push(message);
        const given = await answer?.(message, requestedSchema.properties);
        return { action: 'accept', content: given ?? { confirm: true } };
      },
    });
    const [first, meta = '{}'] = content.map((block) => block.text);
    return isError ? { error: first } : { value: JSON.parse(first), meta: JSON.parse(meta) };
  };
  return { ...tracker, questions, call, run: (code) => call('catalog_script_execute', { code }) };
}

/** A web server. `replica()` starts another on the same store. */
export async function openSite({ count = 3, policy = undefined, env = {}, options = {} } = {}) {
  const tracker = await startTracker(count);
  const app = await loadTracker(policy);
  const replica = (more = {}) => {
    const variables = {
      ...tracker.env,
      MCP_BEARER_TOKEN: TOKENS,
      MCP_ALLOWED_HOSTS: 'tools.example.com',
      ...env,
      ...more,
    };
    const handler = createAppHandler(app, { env: variables, ...options });
    onTestFinished(handler.close);
    const send = (url, init) => handler.fetch(new Request(url, init));
    const post = async (path, body, name, headers = {}) => {
      const fixed = {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      };
      const response = await send(SITE + path, {
        method: 'POST',
        headers: { ...fixed, authorization: `Bearer token-of-${name}`, ...headers },
        body: JSON.stringify(body),
      });
      return response.json();
    };
    /** Gives `{ok}`, or the error with its `url`. */
    const act = async (action, values, name = 'ada') => {
      const { ok, error } = await post('/api', { action, ...values }, name);
      return ok ? { ok } : { ...error, url: error.details?.approvalUrl };
    };
    /** A tool call of a 2026 client. Without `clientCapabilities`, it cannot ask. */
    const call = async (name, input, clientCapabilities = {}, more = {}) => {
      const _meta = {
        'io.modelcontextprotocol/protocolVersion': '2026-07-28',
        'io.modelcontextprotocol/clientCapabilities': clientCapabilities,
      };
      const params = { name, arguments: input, _meta, ...more };
      const headers = {
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': 'tools/call',
        'mcp-name': name,
      };
      const { result } = await post(
        '/mcp',
        { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
        'ada',
        headers,
      );
      const said = result.content?.[0].text;
      return { ...result, text: said, url: /https:\S+/.exec(said)?.[0] };
    };
    /** Opens a page in a new browser, as the holder of that token. */
    const visit = async (url, name = 'ada') => {
      const browser = openBrowser(undefined, send);
      const page = await browser.submit(await browser.open(url), { token: `token-of-${name}` });
      const press = (decision, fields = {}) => browser.submit(page, { decision, ...fields });
      const words = page.text
        .replace(/<style>.*<\/style>|<[^>]*>/gs, ' ')
        .replaceAll('&#34;', '"')
        .replace(/\s+/g, ' ');
      return { ...page, words, press, browser };
    };
    const approve = async (url, name = 'ada', fields = {}) =>
      (await visit(url, name)).press('approve', fields);
    return { send, act, call, visit, approve, close: handler.close };
  };
  return { ...tracker, ...replica(), replica };
}

export const CLOSE_ALL = `const closed = [];
for (const { number } of await api.issue.issue.list()) {
  const comment = await api.issue.comment.create({ number, body: 'Closing as flaky.' });
  const issue = await api.issue.issue.update({ number, state: 'closed' });
  if (issue.state !== 'closed') throw new Error('It is still open.');
  closed.push(comment.id);
}
return closed;`;
