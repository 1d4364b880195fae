// The sample server as a file that node can run, and the API behind it.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeEach, expect } from 'vitest';
import { startApi } from '../support/api.js';
import { ROOT, scratchProject } from '../support/project.js';
import { until } from '../support/waiting.js';

// It reads the files that lie beside it, so it cannot be bundled.
const DICTIONARY = join(ROOT, 'node_modules/dictionary-en/index.js');
const folder = scratchProject();
buildSync({
  entryPoints: [join(ROOT, 'tests/mcp/sample-server.ts')],
  outdir: folder,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  splitting: true,
  alias: { 'dictionary-en': DICTIONARY },
  external: [DICTIONARY],
  platform: 'node',
  format: 'esm',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
export const SAMPLE = join(folder, 'sample-server.mjs');

const held = new Map();

/**
 * Echoes the text and the credential. A text that starts with "hold" is answered only on
 * `release()`.
 */
export const api = await startApi(({ url, headers }, response) => {
  const text = new URL(url, 'http://api').searchParams.get('text');
  if (text === 'missing') return { status: 404, json: { error: 'no such note' } };
  if (!text?.startsWith('hold')) return { json: { text, authorization: headers.authorization } };
  const release = () =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ text }));
  held.set(text, { release, isAborted: () => response.destroyed && !response.writableEnded });
});
afterAll(api.close);
beforeEach(() => {
  api.requests.length = 0;
});

/** Waits until the API holds the request with this text. */
export async function heldRequest(text) {
  await until(() => expect(held.has(text)).toBe(true));
  const request = held.get(text);
  held.delete(text);
  return request;
}

export const auditOf = (stderr) =>
  stderr
    .split('\n')
    .filter((line) => line.startsWith('{') && line.endsWith('}'))
    .map((line) => JSON.parse(line));

export const toolCall = (id, name, input = {}, more = {}) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: input, ...more },
});

/** The body and headers of the same call in the 2026 revision. */
export function modernCall(id, name, input = {}, more = {}) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
  };
  return [
    toolCall(id, name, input, { _meta, ...more }),
    { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': name },
  ];
}

export const bearer = (token) => ({ authorization: `Bearer ${token}` });
