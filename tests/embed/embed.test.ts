// A built app inside other programs: Express, Hono and the Vercel AI SDK.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getRequestListener, serve } from '@hono/node-server';
import { dynamicTool, generateText, jsonSchema, stepCountIs } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import express from 'express';
import { Hono } from 'hono';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { startApi } from '../support/api.js';
import { BEARER, connect, connectTo, textOf } from '../support/mcp.js';
import { capsmith, read, runNode, scratchProject, writeFiles } from '../support/project.js';
import { linkPackages, linkToolkit, typeErrors } from '../support/typecheck.js';
import { respond, SHOP } from './shop.js';

const project = scratchProject(SHOP);
expect(await capsmith(project, 'build')).toMatchObject({ code: 0 });
const { createHandler, createService, createTools } = await import(
  pathToFileURL(join(project, 'build/shop/service.mjs')).href
);
const api = await startApi(respond);
afterAll(api.close);
beforeEach(() => {
  api.requests.length = 0;
});
const env = {
  BASE_URL: api.origin,
  TOKEN: 'the-api-secret',
  AUDIT_LOG: join(project, 'audit.log'),
  STORE_URL: pathToFileURL(join(project, 'store')).href,
};

const HOSTS = {
  Express: (handler) =>
    express()
      .all('/tools/*path', getRequestListener(handler.fetch, { overrideGlobalObjects: false }))
      .listen(0, '127.0.0.1'),
  Hono: (handler) => {
    const app = new Hono().all('/tools/*', ({ req }) => handler.fetch(req.raw));
    return serve({
      fetch: app.fetch,
      port: 0,
      hostname: '127.0.0.1',
      overrideGlobalObjects: false,
    });
  },
};

describe.each(Object.keys(HOSTS))('mounted in %s', (host) => {
  async function mount() {
    const authenticate = ({ headers }) =>
      headers.has('x-user') ? { name: headers.get('x-user'), access: 'read' } : undefined;
    const handler = createHandler({
      env: { ...env, MCP_BEARER_TOKEN: BEARER },
      basePath: '/tools',
      authenticate,
    });
    const server = HOSTS[host](handler);
    await once(server, 'listening');
    onTestFinished(async () => {
      await handler.close();
      server.close().closeAllConnections();
    });
    return `http://127.0.0.1:${server.address().port}/tools`;
  }

  test.each(['v1', 'v2'])("serves the %s client as the host's own user", async (client) => {
    const app = await connectTo(`${await mount()}/mcp`, {
      client,
      token: 'none',
      headers: { 'x-user': 'reports' },
    });
    expect((await app.tools()).map(({ name }) => name)).toEqual([
      'sales_order_list',
      'sales_total_get',
    ]);
    expect(textOf(await app.call('sales_total_get'))).toBe('{"total":7}');
    expect(api.requests.map(({ headers }) => headers['x-on-behalf-of'])).toEqual(
      Array(3).fill('reports'),
    );
  });

  test('asks before a high-risk call, and turns strangers and foreign pages away', async () => {
    const base = await mount();
    const onQuestion = () => ({ action: 'accept', content: { confirm: true } });
    const app = await connectTo(`${base}/mcp`, { onQuestion });
    expect((await app.call('sales_payout_execute')).isError).toBeFalsy();
    const post = async (headers) =>
      (
        await fetch(`${base}/api`, {
          method: 'POST',
          headers: { 'content-type': 'application/json', ...headers },
          body: '{"action":"sales.total.get"}',
        })
      ).status;
    expect([
      await post({}),
      await post({ 'x-user': 'reports', origin: 'https://elsewhere.example' }),
      await post({ 'x-user': 'reports' }),
      (await fetch(`${base}/healthz`)).status,
    ]).toEqual([401, 403, 200, 200]);
  });
});

test('a handler with no way to check callers is refused', () => {
  expect(() => createHandler({ env })).toThrow('authenticate');
});

test('a model works through the AI SDK, and mends its mistake from the error', async () => {
  const steps = [
    ['sales_order_create', '{"amount":5,"cod":"A"}'],
    ['sales_order_create', '{"amount":5,"code":"A"}'],
    ['sales_total_get', '{}'],
  ];
  const usage = { inputTokens: {}, outputTokens: {} };
  const model = new MockLanguageModelV3({
    async doGenerate() {
      const [toolName, input] = steps.shift() ?? [];
      const part = toolName
        ? { type: 'tool-call', toolCallId: `${steps.length}`, toolName, input }
        : { type: 'text', text: 'Done.' };
      return {
        content: [part],
        finishReason: { unified: toolName ? 'tool-calls' : 'stop' },
        usage,
        warnings: [],
      };
    },
  });
  const tools = Object.fromEntries(
    (await createTools({ env })).map(({ name, description, inputSchema, execute }) => [
      name,
      dynamicTool({ description, inputSchema: jsonSchema(inputSchema), execute }),
    ]),
  );
  const result = await generateText({ model, tools, prompt: 'Order.', stopWhen: stepCountIs(5) });
  expect(
    result.steps.flatMap(({ toolResults }) => toolResults.map(({ output }) => textOf(output))),
  ).toEqual([
    expect.stringContaining('Did you mean "code"?'),
    '{"amount":5,"code":"A"}',
    '{"total":7}',
  ]);
});

test.each([
  [undefined, 0],
  [() => false, 0],
  [(question) => question.includes('sales.payout.execute'), 1],
])('a high-risk tool runs only if confirm agrees (%#)', async (confirm, sent) => {
  const payout = (await createTools({ env, confirm })).find(({ name }) => name.includes('payout'));
  expect([Boolean((await payout.execute('{}')).isError), api.requests.length]).toEqual([
    !sent,
    sent,
  ]);
});

test('the tools include search mode', async () => {
  const [search] = await createTools({ env: { ...env, MCP_TOOLS: 'search' } });
  expect(textOf(await search.execute({ query: 'place an order' }))).toContain('sales.order.create');
});

test("an option's interceptors run after the manifest's, and the CLI has the manifest's", async () => {
  const double = (next) => (call) =>
    next({ ...call, arguments: { amount: call.arguments.amount * 2 } });
  const service = createService({ env, interceptors: [double] });
  expect(await service.call('sales.order.create', { amount: 2 })).toEqual({ amount: 4 });
  await runNode([join(project, 'build/shop/main.mjs'), 'sales', 'order', 'list'], { env });
  expect(api.requests.map(({ headers }) => headers['x-on-behalf-of'])).toEqual(['local', 'local']);
});

test('the types need no cast, from the build and from generated/', async () => {
  const use = (from) => `import { dynamicTool, jsonSchema, type ToolSet } from 'ai';
    import { createHandler, createService, createTools } from '${from}';
    const tools = await createTools({ interceptors: [(next) => async (call) => (call.signal.aborted ? {} : next(call))] });
    export const forAi: ToolSet = Object.fromEntries(tools.map(({ name, description, inputSchema, execute }) =>
      [name, dynamicTool({ description, inputSchema: jsonSchema(inputSchema), execute })]));
    export const functions: { name: string; parameters: Record<string, unknown> }[] =
      tools.map(({ name, inputSchema }) => ({ name, parameters: inputSchema }));
    export const response: Response = await createHandler({ authenticate: () => ({ name: 'a', access: 'read' }) }).fetch(new Request('/'));
    const service = createService();
    export const total: number = (await service.call('sales.total.get')).total;
    await service.call(String(total), { any: 'thing' });
    // @ts-expect-error
    await service.call('sales.total.list');
    // @ts-expect-error
    await service.call('sales.order.create');
    // @ts-expect-error
    await service.call('sales.order.create', { amount: 'five' });`;
  const domain = `import type { DomainFactory } from 'capsmith/runtime';
    import type { SalesHandlers } from './generated/shop/handlers.js';
    export const create: DomainFactory<SalesHandlers> = (domain) => ({ handlers: { salesTotalGet: async (_, { caller }) => {
      // @ts-expect-error
      await domain.call('sales.order.create', {}, caller);
      // @ts-expect-error
      await domain.call('sales.order.make', {}, caller);
      return domain.call('sales.total.get', {}, caller);
    } } });`;
  writeFiles(project, {
    'built.ts': use('./build/shop/service.mjs'),
    'source.ts': use('./generated/shop/index.js'),
    'domain.ts': domain,
  });
  linkToolkit(project);
  linkPackages(project, ['ai']);
  expect(await typeErrors(project, ['generated', '*.ts'], { skipLibCheck: true })).toBe('');
});

test('a rebuild leaves a running server its chunks, and a later one removes them', async () => {
  const folder = scratchProject(SHOP);
  await capsmith(folder, 'build');
  const app = await connect(join(folder, 'build/shop/main.mjs'), { env });
  const change = (file, from, to) =>
    writeFiles(folder, { [file]: read(folder, file).replace(from, to) });
  change('domains/sales/index.ts', 'total = 0', 'total = 100');
  change('manifests/shop/sales.yaml', 'GET /orders', 'GET /v2/orders');
  expect((await capsmith(folder, 'build')).stderr).toContain('still runs the earlier build');
  expect(textOf(await app.call('sales_total_get'))).toBe('{"total":7}');
  const count = () => readdirSync(join(folder, 'build/shop/chunks')).length;
  const kept = count();
  await app.close();
  await capsmith(folder, 'build');
  expect(count()).toBeLessThan(kept);
});

test('a Worker build names what a Worker cannot have', async () => {
  const file = 'domains/sales/index.ts';
  const folder = scratchProject({ ...SHOP, [file]: `import 'node:fs';\n${SHOP[file]}` });
  expect(await capsmith(folder, 'build', '--target', 'worker')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${file}:1:8: A Worker has no "node:fs"`),
  });
});
