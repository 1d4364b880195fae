import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { readEnvironment } from '../../runtime/node/environment.js';
import { declareApp } from '../support/app.js';
import { scratchProject } from '../support/project.js';

afterEach(() => vi.unstubAllEnvs());

test('a .env saved on Windows reads like a clean one, and the real environment wins', async () => {
  vi.stubEnv('SAMPLE_B', 'real');
  const env = await readEnvironment(
    scratchProject({
      '.env': '\ufeffSAMPLE_A=clé\r\nSAMPLE_B=file\r\nexport SAMPLE_C = "a#b"\r\n',
    }),
  );
  expect(env).toMatchObject({ SAMPLE_A: 'clé', SAMPLE_B: 'real', SAMPLE_C: 'a#b' });
});

test("ENV_FILE replaces the project's file, and must exist", async () => {
  const folder = scratchProject({
    '.env': 'SAMPLE_A=project\nSAMPLE_B=project',
    'other.env': 'SAMPLE_A=other',
  });
  vi.stubEnv('ENV_FILE', join(folder, 'other.env'));
  const env = await readEnvironment(folder);
  expect([env.SAMPLE_A, env.SAMPLE_B]).toEqual(['other', undefined]);
  vi.stubEnv('ENV_FILE', join(folder, 'missing.env'));
  await expect(readEnvironment(folder)).rejects.toThrow('missing.env');
});

const app = declareApp([]);
app.apis.main.credentials = { key: { type: 'bearer', variable: 'ERP_KEY' } };
const read = (text) => readEnvironment(scratchProject({ '.env': text }), app);

test('a UTF-16 file is read by its byte order mark', async () => {
  expect((await read(Buffer.from('\ufeffSAMPLE_A=clé\r\n', 'utf16le'))).SAMPLE_A).toBe('clé');
});

test.each(['latin1', 'utf16le'] as const)(
  '%s with no mark is refused by name',
  async (encoding) => {
    const failure = await read(Buffer.from('SAMPLE_A=clé', encoding)).then(() => '', String);
    expect(failure).toContain('.env is not UTF-8 text at line 1');
  },
);

test.each([
  ...[
    'mcp_access=read',
    'set MCP_ACCESS=read',
    'SET "MCP_ACCESS=read"',
    'setx MCP_ACCESS read',
    '$env:MCP_ACCESS = "read"',
    'EXPORT MCP_ACCESS=read',
    '- MCP_ACCESS=read',
    '"MCP_ACCESS": "read",',
    'MCP-ACCESS=read',
    'MCP ACCESS=read',
    'MCP_ACCESS read',
    'MCP_ACCESS:read',
    'MCP_ACESS=read',
    'MPC_ACCESS=read',
    'MCP_ACCESS＝read',
    '\u200bMCP_ACCESS=read',
    'MCP_ACCESS=“read”',
    'SAMPLE_A=1 MCP_ACCESS=read',
  ].map((line) => [line, 'MCP_ACCESS']),
  ['erp_key=read', 'ERP_KEY'],
  ['Base_Url=read', 'BASE_URL'],
])('the line %s is refused', async (line, name) => {
  const failure = await read(`MCP_ACCESS=write\n${line}\n`).then(() => '', String);
  expect(failure).toMatch(new RegExp(`line 2 .*${name}`));
  expect(failure.replace(/.*line 2/, '')).not.toContain('read');
});

test('a quote that is left open cannot swallow one of our variables', async () => {
  const failure = await read('SAMPLE_A="a\nMCP_ACCESS=read\nSAMPLE_B=b"').then(() => '', String);
  expect(failure).toContain('line 2 sets MCP_ACCESS inside a quoted value');
});

test("comments, and other programs' variables, are left alone", async () => {
  const lines = [
    '# mcp_access=high',
    'BASE_URI=other',
    'MCP_SERVER_NAME=other',
    'no_proxy=other',
    'port=1',
    'PORT=2',
    'SAMPLE_A="first\nhost: other"',
    'SAMPLE_B="x PORT=3"',
    'MCP_ACCESS: read',
  ];
  expect((await read(lines.join('\n'))).MCP_ACCESS).toBe('read');
});
