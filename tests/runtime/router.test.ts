import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { toJsonText } from '../../runtime/core/result.js';
import { Runtime } from '../../runtime/runtime.js';
import { rig } from '../http/rig.js';
import { declareApp } from '../support/app.js';
import { scratchProject } from '../support/project.js';

function open(entries, env = {}, overrides = {}, options = {}) {
  const runtime = new Runtime(declareApp(entries, overrides), env, options);
  const call = async (id, input = {}, more = {}) =>
    toJsonText(
      await runtime.call({
        id,
        arguments: input,
        caller: runtime.localCaller,
        surface: 'mcp',
        ...more,
      }),
    );
  return { runtime, call };
}

describe('validation', () => {
  const tree = {
    type: 'object',
    properties: {
      id: { type: 'integer', format: 'int64' },
      parts: { type: 'array', items: { $ref: '#/$defs/Tree' } },
    },
  };
  const echo = (schema, value, more = {}) =>
    open(
      [
        {
          id: 'a.b.get',
          input: { type: 'object', properties: { value: schema } },
          handler: (input) => input.value,
          ...more,
        },
      ],
      {},
      { definitions: async () => ({ Tree: tree }) },
    ).call('a.b.get', { value });

  test.each([
    ['JSON text for an object', { type: 'object' }, '{"a":1}', '{"a":1}'],
    [
      'JSON text where a string fits too',
      { anyOf: [{ type: 'object' }, { type: 'string' }] },
      '{"a":1}',
      '"{\\"a\\":1}"',
    ],
    ['JSON text where anything fits', {}, '[1]', '"[1]"'],
    ['a small int64 as digits', { type: 'integer', format: 'int64' }, '42', '42'],
    [
      'a big int64 behind a reference',
      { $ref: '#/$defs/Tree' },
      { parts: [{ id: '9007199254740993' }] },
      '{"parts":[{"id":9007199254740993}]}',
    ],
    ['digits for a string', { type: 'string', format: 'int64' }, '007', '"007"'],
    ['a large double', { type: 'number' }, 6.02e23, '6.02e+23'],
    [
      'overlapping oneOf branches',
      { oneOf: [{ type: 'object' }, { type: 'object', properties: {} }] },
      {},
      '{}',
    ],
    ["another engine's pattern", { type: 'string', pattern: '\\A[[:alpha:]]+\\z' }, 'abc', '"abc"'],
    ['a pattern that does not compile', { type: 'string', pattern: '(?i)^(abc' }, 'x', '"x"'],
    ['a multiple of a decimal', { type: 'number', multipleOf: 0.01 }, 19.99, '19.99'],
    [
      'a key named __proto__',
      { type: 'object' },
      JSON.parse('{"__proto__":{"a":1}}'),
      '{"__proto__":{"a":1}}',
    ],
  ])('accepts %s', async (_, schema, value, want) => {
    expect(await echo(schema, value)).toBe(want);
  });

  test.each([
    ['a code for an integer', { type: 'integer' }, '042', 'value must be integer'],
    ['a rounded integer', { type: 'integer', format: 'int64' }, 2 ** 53 + 2, 'string of digits'],
    [
      'a rounded integer in free-form data',
      { type: 'object' },
      { id: 2 ** 60 },
      'value.id is an integer past 2^53',
    ],
    ['a value outside the enum', { enum: ['a', 'b'] }, 'c', 'value must be one of "a", "b".'],
    [
      'a missing nested property',
      { type: 'object', required: ['name'] },
      {},
      'value.name is required.',
    ],
    [
      'a misspelt nested property',
      { properties: { colour: {} }, additionalProperties: false },
      { color: 1 },
      'Did you mean "colour"?',
    ],
    ['a broken pattern', { type: 'string', pattern: '^[\\w-.]+$' }, 'a b', 'must match pattern'],
    ['a wrong date', { type: 'string', format: 'date' }, '2024-13-01', 'must match format "date"'],
    [
      'endless nesting',
      {},
      JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`),
      'nested more than 64 levels',
    ],
  ])('refuses %s', async (_, schema, value, want) => {
    await expect(echo(schema, value)).rejects.toThrow(want);
  });

  test("applies a hand-written default, and leaves a document's to the API", async () => {
    expect(await echo({ type: 'boolean', default: true }, undefined, { applyDefaults: true })).toBe(
      'true',
    );
    expect(await echo({ type: 'boolean', default: true }, undefined)).toBe('null');
  });

  test("leaves the caller's objects as they were", async () => {
    const value = {};
    expect(
      await echo({ type: 'object', properties: { a: { default: 1 } } }, value, {
        applyDefaults: true,
      }),
    ).toBe('{"a":1}');
    expect(value).toEqual({});
  });
});

describe('access', () => {
  const entries = [
    { id: 'a.b.get', handler: () => 1 },
    { id: 'a.b.create', mutates: true, handler: () => 2 },
    { id: 'a.b.execute', mutates: true, risk: 'high', handler: () => 3 },
    { id: 'a.b.count', surfaces: ['cli'], handler: () => 4 },
  ];
  const outcome = (access, id, more) =>
    open(entries, { MCP_ACCESS: access })
      .call(id, {}, more)
      .catch((error) => error.code);

  test.each([
    ['read', 'a.b.get', {}, '1'],
    ['read', 'a.b.create', {}, 'forbidden'],
    ['read', 'a.b.execute', { confirmed: true }, 'forbidden'],
    ['read', 'a.b.create', { caller: { name: 'x', access: 'high' } }, 'forbidden'],
    ['write', 'a.b.create', {}, '2'],
    ['write', 'a.b.execute', {}, 'confirmation_required'],
    ['write', 'a.b.execute', { confirmed: true }, '3'],
    ['high', 'a.b.execute', {}, '3'],
    ['high', 'a.b.create', { caller: { name: 'x', access: 'read' } }, 'forbidden'],
    ['high', 'a.b.count', {}, 'unknown_capability'],
    ['high', 'a.b.count', { surface: 'cli' }, '4'],
    ['high', 'constructor.b.get', {}, 'unknown_capability'],
  ])('under %s, %s with %j gives %s', async (access, id, more, want) => {
    expect(await outcome(access, id, more)).toBe(want);
  });

  test('a mistyped MCP_ACCESS is refused, not read as the default', () => {
    expect(() => open(entries, { MCP_ACCESS: 'readonly' })).toThrow('read, write, high');
  });
});

test('audit writes two lines for each write and one for each refusal, with no values', async () => {
  const log = join(scratchProject(), 'audit.log');
  const input = { type: 'object', properties: { note: { type: 'string' } } };
  const { call } = open(
    [
      { id: 'a.b.get', handler: () => 1 },
      { id: 'a.b.create', mutates: true, input, handler: () => 2 },
    ],
    { AUDIT_LOG: log, TOKEN: 'horse-battery' },
  );
  await call('a.b.get');
  await call('a.b.create', { note: 'private' });
  await call('a.b.get', { extra: 1 }).catch(() => {});
  await call('horse-battery').catch(() => {});
  const common = {
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    caller: 'local',
    surface: 'mcp',
    durationMs: expect.any(Number),
  };
  expect(
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([
    {
      ...common,
      durationMs: undefined,
      capability: 'a.b.create',
      outcome: 'started',
      callId: expect.any(String),
    },
    { ...common, capability: 'a.b.create', outcome: 'ok', callId: expect.any(String) },
    { ...common, capability: 'a.b.get', outcome: 'invalid_arguments' },
    { ...common, capability: '[masked]', outcome: 'unknown_capability' },
  ]);
});

test("a handler's error is masked before it is shortened", async () => {
  const fail = () => {
    throw new Error(`${'x'.repeat(6995)}horse-battery${'y'.repeat(9000)}`);
  };
  const error = await open([{ id: 'a.b.get', handler: fail }], { TOKEN: 'horse-battery' })
    .call('a.b.get')
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'CapsmithError', code: 'internal' });
  expect(error.message + error.stack).not.toContain('horse');
  expect(error.message.length).toBeLessThan(8100);
});

test('a handler that hangs meets its deadline, and a write says that its outcome is unknown', async () => {
  const { call } = open([
    { id: 'a.b.create', mutates: true, timeoutMs: 20, handler: () => new Promise(() => {}) },
  ]);
  await expect(call('a.b.create')).rejects.toMatchObject({
    code: 'timeout',
    message: expect.stringContaining('outcome is unknown'),
  });
});

test('calls past the limit are refused, and close waits for the rest', async () => {
  let release = (_) => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const { runtime, call } = open([{ id: 'a.b.get', handler: () => held }], {
    MAX_CALLS_IN_FLIGHT: '2',
  });
  const order = [];
  const running = [call('a.b.get'), call('a.b.get')].map((each) =>
    each.then((text) => order.push(text)),
  );
  await expect(call('a.b.get')).rejects.toMatchObject({ code: 'overloaded' });
  const closed = runtime.close().then(() => order.push('closed'));
  setTimeout(() => release(1), 20);
  await Promise.all([...running, closed]);
  expect(order).toEqual(['1', '1', 'closed']);
});

test('a call whose timer was dropped, as on a Worker, gives its place to the next', async () => {
  const dropTimer = (next) => (call) => {
    if (call.id !== 'a.stuck.get') return next(call);
    call.deadline.release();
    return new Promise(() => {});
  };
  const capabilities = [
    { id: 'a.stuck.get', timeoutMs: 30, handler: () => 0 },
    { id: 'a.b.get', handler: () => 1 },
  ];
  const { call } = open(
    capabilities,
    { MAX_CALLS_IN_FLIGHT: '1' },
    {},
    { interceptors: [dropTimer] },
  );
  void call('a.stuck.get');
  await expect(call('a.b.get')).rejects.toMatchObject({ code: 'overloaded' });
  await new Promise((resolve) => setTimeout(resolve, 200));
  expect(await call('a.b.get')).toBe('1');
});

test('a call that runs on past its time limit keeps its place', async () => {
  let goOn = (_?: unknown) => {};
  const stalled = new Promise((resolve) => (goOn = resolve));
  const stall = (next) => (call) => stalled.then(() => next(call));
  const capabilities = [{ id: 'a.b.get', timeoutMs: 30, handler: () => 1 }];
  const { call } = open(capabilities, { MAX_CALLS_IN_FLIGHT: '1' }, {}, { interceptors: [stall] });
  const late = call('a.b.get').catch(() => {});
  await new Promise((resolve) => setTimeout(resolve, 200));
  const second = call('a.b.get');
  goOn();
  await expect(second).rejects.toMatchObject({ code: 'overloaded' });
  await late;
});

test('a reader cannot confirm a read whose arguments ask for secrets', async () => {
  const parameters = [{ in: 'query', name: 'includeSecrets', schema: { type: 'boolean' } }];
  const { failure, sent } = await rig('GET /hooks', { parameters, env: { MCP_ACCESS: 'read' } });
  expect((await failure({ includeSecrets: 'TRUE' }, { confirmed: true })).code).toBe('forbidden');
  expect((await sent({ includeSecrets: false })).url).toBe('/hooks?includeSecrets=false');
});
