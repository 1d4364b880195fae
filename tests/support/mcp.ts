// The official MCP clients, connected to a running app.
import { spawn } from 'node:child_process';
import {
  Client,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport as OldSseTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport as OldStdioTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterAll } from 'vitest';
import { cleanEnv } from './project.js';

export const BEARER = 'bearer-token-for-tests';

/**
 * Each client with each transport that it supports. v2 speaks 2026-07-28, except over SSE, which
 * that revision lacks.
 */
export const CONNECTIONS = ['v1', 'v2'].flatMap((client) =>
  ['stdio', 'streamable-http', 'sse'].map((transport) => ({ client, transport })),
);

const open = new Set<() => unknown>();
afterAll(() => Promise.all([...open].map((close) => close())));

/** `entry` is a built app's main.mjs, or else all the arguments for node. */
const argumentsOf = (entry) => (Array.isArray(entry) ? entry : [entry, 'mcp']);

export const textOf = (result) => result.content.map((block) => block.text ?? '').join('\n');

/**
 * Starts a web server on a free port. It is killed when the test file ends, if `stop` (SIGTERM;
 * gives the exit code) was not called.
 */
export async function startServer(entry, env = {}, cwd = undefined) {
  const child = spawn(process.execPath, argumentsOf(entry), {
    cwd,
    env: cleanEnv({ TRANSPORT: 'streamable-http', PORT: '0', MCP_BEARER_TOKEN: BEARER, ...env }),
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  open.add(() => child.kill('SIGKILL'));
  const exited = new Promise((resolve) =>
    child.on('close', (code, signal) => resolve(code ?? signal)),
  );
  let stderr = '';
  const url = await new Promise<string>((resolve, reject) => {
    const findUrl = () => {
      const found = /serves MCP at (\S+) /.exec(stderr);
      if (!found) return;
      child.stderr.off('data', findUrl);
      resolve(found[1].replace('0.0.0.0', '127.0.0.1'));
    };
    child.stderr.setEncoding('utf8').on('data', (text) => {
      stderr += text;
    });
    child.stderr.on('data', findUrl);
    exited.then((code) => reject(new Error(`The server exited with ${code}: ${stderr}`)));
  });
  const { origin } = new URL(url);
  const post = (path, body, headers = {}, signal = undefined) =>
    fetch(origin + path, {
      method: 'POST',
      signal,
      headers: {
        authorization: `Bearer ${BEARER}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...headers,
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  const stop = () => {
    child.kill('SIGTERM');
    return exited;
  };
  return { url, origin, child, exited, post, stop, stderr: () => stderr };
}

/**
 * With `onQuestion(params)`, which returns an elicitation result, the client can be asked to
 * confirm.
 */
async function connectClient(version, transport, onQuestion, speaks2026) {
  const identity = { name: 'tests', version: '1.0.0' };
  const capabilities = onQuestion ? { elicitation: {} } : {};
  const versionNegotiation = speaks2026 ? { mode: { pin: '2026-07-28' } } : undefined;
  const client =
    version === 'v1'
      ? new OldClient(identity, { capabilities })
      : new Client(identity, { capabilities, versionNegotiation });
  if (onQuestion)
    client.setRequestHandler(
      version === 'v1' ? ElicitRequestSchema : 'elicitation/create',
      ({ params }) => onQuestion(params),
    );
  const close = () => client.close();
  open.add(close);
  await client.connect(transport);
  const call = (name, input = {}, options = undefined) =>
    version === 'v1'
      ? client.callTool({ name, arguments: input }, undefined, options)
      : client.callTool({ name, arguments: input }, options);
  return { client, call, close, tools: async () => (await client.listTools()).tools };
}

/** Connects to a server that is already running. */
export function connectTo(
  url,
  { client = 'v2', token = BEARER, headers = {}, onQuestion = undefined } = {},
) {
  const isSse = url.endsWith('/sse');
  const transports = {
    v1: isSse ? OldSseTransport : OldHttpTransport,
    v2: isSse ? SSEClientTransport : StreamableHTTPClientTransport,
  };
  const requestInit = { headers: { authorization: `Bearer ${token}`, ...headers } };
  return connectClient(
    client,
    new transports[client](new URL(url), { requestInit }),
    onQuestion,
    !isSse,
  );
}

/**
 * Starts the app and connects: `{client, tools(), call(name, input, options?), stderr(), close()}`,
 * and `server` on the web.
 */
export async function connect(
  entry,
  { client = 'v2', transport = 'stdio', env = {}, cwd = undefined, ...options } = {},
) {
  if (transport !== 'stdio') {
    const server = await startServer(entry, { TRANSPORT: transport, ...env }, cwd);
    const connection = await connectTo(server.url, { client, ...options });
    const close = async () => {
      await connection.close();
      server.child.kill('SIGKILL');
    };
    return { ...connection, server, stderr: server.stderr, close };
  }
  const Transport = client === 'v1' ? OldStdioTransport : StdioClientTransport;
  const pipes = new Transport({
    command: process.execPath,
    args: argumentsOf(entry),
    env: cleanEnv(env),
    cwd,
    stderr: 'pipe',
  });
  let stderr = '';
  pipes.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const connection = await connectClient(client, pipes, options.onQuestion, true).catch((error) => {
    throw new Error(`${error.message}\n${stderr}`);
  });
  return { ...connection, stderr: () => stderr };
}
