// Claude Code, Codex and Gemini CLI, each made to call one tool. They reach nothing but loopback:
// their telemetry is off, and their model and their proxy are a mock.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { mockApi } from '../../support/api.js';
import { read, scratchProject, writeFiles } from '../../support/project.js';
import { npmPackages, runProgram } from '../programs.js';

const BIN = npmPackages(fileURLToPath(new URL('.', import.meta.url)));
const YES = { action: 'accept', content: { confirm: true } };

const confine = (home, { origin }) => ({
  PATH: process.env.PATH,
  HOME: home,
  HTTPS_PROXY: origin,
  HTTP_PROXY: origin,
  NO_PROXY: '127.0.0.1',
  DO_NOT_TRACK: '1',
});
const stream = (events) => ({
  headers: { 'content-type': 'text/event-stream' },
  body: events
    .map(
      (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    )
    .join(''),
});

// Each takes a server, `{command, args, env}` or `{url, headers}`, and the tool's name and input.
// Each gives the questions that the client put to its user, and the last result of the tool.

export async function callInClaudeCode(server, tool, input) {
  let result: string;
  const model = await mockApi(({ url, body }) => {
    if (!/^\/v1\/messages(\?|$)/.test(url)) return { status: 404 };
    const { messages, tools = [] } = JSON.parse(body);
    const given = messages
      .flatMap(({ content }) => content)
      .find(({ type }) => type === 'tool_result');
    if (given) result = JSON.stringify(given.content);
    const name = !given && tools.find((each) => each.name.endsWith(tool))?.name;
    const [content_block, delta] = name
      ? [
          { type: 'tool_use', id: 'call_1', name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'Done.' },
        ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    return stream([
      {
        type: 'message_start',
        message: { id: crypto.randomUUID(), role: 'assistant', model: 'mock', content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]);
  });
  const home = scratchProject({
    'answer.json': { hookSpecificOutput: { hookEventName: 'Elicitation', ...YES } },
    'mcp.json': { mcpServers: { app: { type: server.url ? 'http' : 'stdio', ...server } } },
    // Without a screen, a hook takes the person's part.
    'settings.json': {
      hooks: {
        Elicitation: [
          { hooks: [{ type: 'command', command: '(cat; echo) >> asked; cat answer.json' }] },
        ],
      },
    },
  });
  const words = [
    '-p',
    'Do the job.',
    '--mcp-config',
    'mcp.json',
    '--settings',
    'settings.json',
    '--allowedTools',
    'mcp__app',
  ];
  const { code, stdout, stderr } = await runProgram(join(BIN, 'claude'), words, {
    cwd: home,
    timeout: 400_000,
    env: {
      ...confine(home, model),
      ANTHROPIC_BASE_URL: model.origin,
      ANTHROPIC_API_KEY: 'none',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      MCP_CONNECTION_NONBLOCKING: '0',
      ENABLE_TOOL_SEARCH: 'false',
    },
  });
  expect(code, stdout + stderr).toBe(0);
  const asked = existsSync(join(home, 'asked'))
    ? read(home, 'asked').split('\n').filter(Boolean)
    : [];
  return { questions: asked.map((line) => JSON.parse(line).message), result };
}

/** Through the protocol of its own front ends, which can call a tool with no model. */
export async function callInCodex({ headers, ...server }, tool, input) {
  const model = await mockApi(() => ({ status: 404 }));
  const toToml = (value) =>
    typeof value === 'string' || Array.isArray(value)
      ? JSON.stringify(value)
      : `{ ${Object.entries(value).map(([key, item]) => `${key} = ${toToml(item)}`)} }`;
  const home = scratchProject({
    '.codex/config.toml': `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
model_providers.mock = ${toToml({ name: 'mock', base_url: model.origin })}
[mcp_servers.app]
startup_timeout_sec = 60
tool_timeout_sec = 400
${Object.entries({ ...server, ...(headers && { http_headers: headers }) })
  .map(([key, value]) => `${key} = ${toToml(value)}`)
  .join('\n')}
`,
  });
  const child = spawn(join(BIN, 'codex'), ['app-server'], {
    cwd: home,
    env: confine(home, model),
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  onTestFinished(() => void child.kill());
  const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const questions = [];
  async function request(method, params) {
    write({ id: method, method, params });
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.id === method)
        return message.result ?? Promise.reject(new Error(message.error.message));
      if (message.method !== 'mcpServer/elicitation/request') continue;
      questions.push(message.params.message);
      write({ id: message.id, result: { ...YES, _meta: null } });
    }
  }
  await request('initialize', { clientInfo: { name: 'tests', version: '1.0.0' } });
  write({ method: 'initialized' });
  const { thread } = await request('thread/start', { approvalPolicy: 'on-request' });
  const result = await request('mcpServer/tool/call', {
    threadId: thread.id,
    server: 'app',
    tool,
    arguments: input,
  });
  child.stdin.end();
  await once(child, 'exit');
  return { questions, result: JSON.stringify(result.content) };
}

/** It cannot ask. Its model hands each result that waits to `tellPerson`, and calls again. */
export async function callInGemini({ url, ...server }, tool, input, tellPerson) {
  let result: string;
  const model = await mockApi(async ({ url: path, body }) => {
    if (!path.includes(':streamGenerateContent')) return { status: 404 };
    const { contents, tools = [] } = JSON.parse(body);
    const given = contents.flatMap(({ parts }) => parts).findLast((part) => part.functionResponse);
    result = given && JSON.stringify(given.functionResponse.response);
    const waits = result?.includes('waits for a person');
    if (waits) await tellPerson(result);
    const { name } = tools
      .flatMap((each) => each.functionDeclarations)
      .find((each) => each.name.endsWith(tool));
    const part = !result || waits ? { functionCall: { name, args: input } } : { text: 'Done.' };
    return stream([
      { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] },
    ]);
  });
  const home = scratchProject();
  writeFiles(home, {
    '.gemini/settings.json': {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      tools: { useRipgrep: false },
      security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
      mcpServers: { app: { ...server, httpUrl: url, trust: true } },
    },
  });
  const words = [
    '-p',
    'Do the job.',
    '-m',
    'gemini-2.5-flash',
    '--allowed-mcp-server-names',
    'app',
  ];
  const { code, stderr } = await runProgram(join(BIN, 'gemini'), words, {
    cwd: home,
    timeout: 400_000,
    env: { ...confine(home, model), GEMINI_API_KEY: 'none', GOOGLE_GEMINI_BASE_URL: model.origin },
  });
  expect(code, stderr).toBe(0);
  return { questions: [], result };
}
