// opencode, a real MCP client, calls a tool with nothing but the configuration that the app prints.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { startShop, TOKEN } from '../../cli/shop.js';
import { startApi } from '../../support/api.js';
import { runNode, scratchProject } from '../../support/project.js';
import { npmPackages, runProgram } from '../programs.js';

/**
 * A model behind the chat completions API. It calls the shop's tool, and then repeats the tool's
 * result.
 */
function chat({ url, body }) {
  if (!url.endsWith('/chat/completions')) return { status: 404 };
  const { messages, tools = [] } = JSON.parse(body);
  const result = messages.find(({ role }) => role === 'tool');
  const name = tools
    .map((tool) => tool.function.name)
    .find((candidate) => candidate.endsWith('stock_item_list'));
  const call = name &&
    !result && {
      index: 0,
      id: 'call_1',
      type: 'function',
      function: { name, arguments: '{"state":"open"}' },
    };
  const choices = [
    {
      delta: {
        role: 'assistant',
        ...(call ? { tool_calls: [call] } : { content: `The tool said: ${result?.content}` }),
      },
    },
    { delta: {}, finish_reason: call ? 'tool_calls' : 'stop' },
  ];
  const events = [
    ...choices.map((choice) => JSON.stringify({ id: 'chat', choices: [{ index: 0, ...choice }] })),
    '[DONE]',
  ];
  return {
    headers: { 'content-type': 'text/event-stream' },
    body: events.map((event) => `data: ${event}\n\n`).join(''),
  };
}

test('opencode completes a tool call from the printed configuration', async () => {
  const opencode = join(npmPackages(fileURLToPath(new URL('.', import.meta.url))), 'opencode');
  const [shop, model] = await Promise.all([startShop(), startApi(chat)]);
  onTestFinished(shop.api.close);
  onTestFinished(model.close);
  const { stdout: printed } = await runNode([shop.entry, 'mcp', 'config', 'opencode'], {
    env: shop.env,
  });
  expect(printed).not.toContain(TOKEN);

  const [home, cwd] = [scratchProject(), scratchProject({ 'opencode.json': printed })];
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: model.origin, apiKey: 'none' },
    models: { echo: {} },
  };
  const switchedOff = [
    'AUTOUPDATE',
    'MODELS_FETCH',
    'LSP_DOWNLOAD',
    'DEFAULT_PLUGINS',
    'CLAUDE_CODE',
    'EXTERNAL_SKILLS',
  ];
  const { code, stdout, stderr } = await runProgram(opencode, ['run', 'List the open items.'], {
    cwd,
    timeout: 150_000,
    env: {
      PATH: process.env.PATH,
      HOME: home,
      PWD: cwd,
      // BASE_URL is left out, so it can only come from the printed entry.
      TOKEN,
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'mock/echo',
        enabled_providers: ['mock'],
        share: 'disabled',
        provider: { mock: provider },
      }),
      OPENCODE_PURE: '1',
      ...Object.fromEntries(switchedOff.map((feature) => [`OPENCODE_DISABLE_${feature}`, '1'])),
      // Whatever it would still download ends at the mock.
      npm_config_offline: 'true',
      npm_config_registry: model.origin,
      HTTPS_PROXY: model.origin,
      NO_PROXY: '127.0.0.1',
    },
  });

  expect(code, stderr).toBe(0);
  expect(shop.api.requests).toMatchObject([
    { url: '/items?state=open', headers: { authorization: `Bearer ${TOKEN}` } },
  ]);
  expect(stdout).toMatch(/The tool said: .*抹茶/);
  expect(model.requests.map(({ body }) => body).join('')).not.toContain(TOKEN);
});
