import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { LineReader } from '../../runtime/node/lines.js';
import { connect, textOf } from '../support/mcp.js';
import { cleanEnv, runNode } from '../support/project.js';
import { until } from '../support/waiting.js';
import { api, heldRequest, modernCall, SAMPLE, toolCall } from './sample.js';

const line = (message) => `${JSON.stringify(message)}\n`;
const messagesOf = (stdout) =>
  stdout
    .split('\n')
    .slice(0, -1)
    .map((text) => JSON.parse(text));
const hello = line({
  jsonrpc: '2.0',
  id: 'hello',
  method: 'initialize',
  params: {
    protocolVersion: '2025-11-25',
    capabilities: { elicitation: {} },
    clientInfo: { name: 'tests', version: '1' },
  },
});

async function answersTo(input, env = {}) {
  const { code, stdout, stderr } = await runNode([SAMPLE], { input: hello + input, env });
  return { code, stderr, answers: messagesOf(stdout).filter(({ id }) => id !== 'hello') };
}

function start() {
  const child = spawn(process.execPath, [SAMPLE], { env: cleanEnv({ BASE_URL: api.origin }) });
  onTestFinished(() => child.kill('SIGKILL'));
  let stdout = '';
  child.stdout.on('data', (chunk) => {
    stdout += chunk;
  });
  child.stdin.write(hello);
  return {
    child,
    exited: once(child, 'close').then(([code]) => code),
    messages: () => messagesOf(stdout),
  };
}

test("a handler's console.log goes to stderr, masked, and its timer does not keep the server alive", async () => {
  const { code, stderr, answers } = await answersTo(line(toolCall(1, 'desk_chatter_get')), {
    TOKEN: 'the-api-secret',
  });
  expect([code, stderr]).toEqual([0, 'chatter [masked]\nmore [masked]\n']);
  expect(answers.map(({ result }) => textOf(result))).toEqual(['"done"']);
});

test.each([
  ['a closed stdin', (child) => child.stdin.end()],
  ['SIGTERM', (child) => child.kill('SIGTERM')],
])('%s finishes the call in flight, withdraws an open question, and exits 0', async (_, stop) => {
  const { child, exited, messages } = start();
  child.stdin.write(
    line(toolCall('slow', 'desk_note_create', { text: 'hold' })) +
      line(toolCall('risky', 'desk_script_execute')),
  );
  const request = await heldRequest('hold');
  await until(() => expect(messages().map(({ method }) => method)).toContain('elicitation/create'));
  stop(child);
  await until(() =>
    expect(textOf(messages().find(({ id }) => id === 'risky').result)).toContain('was not run'),
  );
  request.release();
  expect(await exited).toBe(0);
  expect(textOf(messages().at(-1).result)).toBe('{"text":"hold"}');
  expect(api.requests).toHaveLength(1);
});

test('a client that stops reading ends the server', async () => {
  const { child, exited } = start();
  child.stdout.destroy();
  expect(await exited).toBe(0);
});

test('CRLF, a BOM, blank lines and a last line with no end are read like any other', async () => {
  const [one, two] = [1, 2].map((id) =>
    JSON.stringify(toolCall(id, 'desk_echo_get', { count: id })),
  );
  const { answers } = await answersTo(`\ufeff${one}\r\n\r\n\n${two}`);
  expect(answers.map(({ result }) => textOf(result))).toEqual(['{"count":1}', '{"count":2}']);
});

test('each bad line is answered, by its id where it has one, and the server carries on', async () => {
  const deep = JSON.parse(`${'['.repeat(200)}${']'.repeat(200)}`);
  const { params } = toolCall(0, 'desk_echo_get', { text: 'x'.repeat(200_000), data: { id: 99 } });
  const lines = [
    'not JSON\n',
    line([toolCall(1, 'desk_echo_get')]),
    line({ jsonrpc: '2.0', id: 2, method: 'tools/call', params: 'text' }),
    line(toolCall('three', 'desk_echo_get', { data: deep })),
    line({ method: 'tools/call', params, jsonrpc: '2.0', id: 4 }),
    line(toolCall(5, 'desk_echo_get', { text: '['.repeat(200) })),
  ];
  const { answers } = await answersTo(lines.join(''), { MAX_REQUEST_BYTES: '10000' });
  expect(answers).toHaveLength(lines.length);
  expect(answers.map(({ id, error }) => [id, error?.code, error?.message])).toEqual(
    expect.arrayContaining([
      [undefined, -32700, expect.stringContaining('not valid JSON')],
      [undefined, -32600, expect.stringContaining('one object at a time')],
      [2, -32600, expect.stringContaining('not a JSON-RPC')],
      ['three', -32600, expect.stringContaining('128 levels')],
      [4, -32600, expect.stringContaining('MAX_REQUEST_BYTES')],
      [5, undefined, undefined],
    ]),
  );
});

test('a batch of 2025-03-26 is answered as one list', async () => {
  const batch = [
    toolCall(1, 'desk_echo_get', { count: 1 }),
    { jsonrpc: '2.0', method: 'notifications/initialized' },
    { jsonrpc: '2.0', id: 2, method: 'ping' },
  ];
  const input = hello.replace('2025-11-25', '2025-03-26') + line(batch);
  const answers = messagesOf((await runNode([SAMPLE], { input })).stdout).find(Array.isArray);
  expect(answers.toSorted((one, other) => one.id - other.id).map(({ result }) => result)).toEqual([
    { content: [{ type: 'text', text: '{"count":1}' }] },
    {},
  ]);
});

test('the handshake is answered first, and long numbers outside the arguments do no harm', async () => {
  const odd = (id, method, more) =>
    `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":{${more}"_meta":{"n":9007199254740993,"d":0.12345678901234567890123}}}\n`;
  const input =
    hello +
    odd(1, 'tools/call', '"name":"desk_echo_get",') +
    odd(2, 'tools/list', '"cursor":9007199254740993,') +
    odd(3, 'ping', '');
  const { code, stdout } = await runNode([SAMPLE], { input });
  const [first, ...rest] = messagesOf(stdout);
  expect([code, first.id]).toEqual([0, 'hello']);
  expect(rest.map(({ id, error }) => [id, Boolean(error)]).sort()).toEqual([
    [1, false],
    [2, true],
    [3, false],
  ]);
});

test('a 2026 subscription is granted nothing, and ends', async () => {
  const { _meta } = modernCall(1, '')[0].params;
  const params = { _meta, notifications: { toolsListChanged: true } };
  const input = line({ jsonrpc: '2.0', id: 1, method: 'subscriptions/listen', params });
  expect(messagesOf((await runNode([SAMPLE], { input })).stdout)).toMatchObject([
    { method: 'notifications/subscriptions/acknowledged', params: { notifications: {} } },
    { id: 1, result: { resultType: 'complete' } },
  ]);
});

test('a cursor for the tool list is refused, since none was given out', async () => {
  const { answers } = await answersTo(
    line({ jsonrpc: '2.0', id: 1, method: 'tools/list', params: { cursor: 'x' } }),
  );
  expect(answers).toMatchObject([{ id: 1, error: { code: -32602 } }]);
});

test('a line as long as a 50 MB file in base64 arrives whole', async () => {
  const app = await connect(SAMPLE, { client: 'v1' });
  expect(textOf(await app.call('desk_echo_count', { text: 'A'.repeat(70_000_000) }))).toBe(
    '70000000',
  );
});

test('lines are the same wherever the chunks are cut', () => {
  const texts = fc.array(
    fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !text.includes('\n')),
  );
  const property = fc.property(texts, fc.integer({ min: 1, max: 30 }), (given, size) => {
    const read = [];
    const reader = new LineReader(20, ({ bytes }) => read.push(bytes?.toString()));
    const bytes = Buffer.from(given.join('\n'));
    for (let start = 0; start < bytes.length; start += size)
      reader.push(bytes.subarray(start, start + size));
    reader.end();
    expect(read).toEqual(given.map((text) => (Buffer.byteLength(text) > 20 ? undefined : text)));
  });
  fc.assert(property, { seed: 1 });
});

test('on a terminal it says what it serves and how to connect', async () => {
  const { stdout, stderr } = await runNode([
    '--import',
    'data:text/javascript,process.stdin.isTTY=true',
    SAMPLE,
    'mcp',
  ]);
  expect(stdout).toBe('');
  expect(stderr).toMatch(
    /^sample 1\.0\.0 serves 11 MCP tools on stdio, with write access\..*mcp config CLIENT/s,
  );
});
