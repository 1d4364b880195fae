// Bare MCP clients, on Node's own modules. The official ones cost more than the servers that are
// being measured. As a real client does, they read the server's log.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../tests/interop/programs.js';
import { childEnv } from './measure.js';

export const BEARER = 'bench-bearer-token-0123456789';

export interface ListedTool {
  name: string;
  description?: string;
}

interface Answer {
  id?: number;
  method?: string;
  result?: { tools?: ListedTool[]; content?: { text?: string }[]; isError?: boolean };
  error?: unknown;
}

type Send = (method: string, params: Record<string, unknown>) => Promise<Answer>;

export interface Session {
  pid: number | undefined;
  tools(): Promise<ListedTool[]>;
  call(name: string, input: object): Promise<string>;
  close(): Promise<unknown>;
}

const CLIENT = { name: 'bench', version: '1' };
const HELLO = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT };
const INITIALIZED = '{"jsonrpc":"2.0","method":"notifications/initialized"}';
const MODERN = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': CLIENT,
  'io.modelcontextprotocol/clientCapabilities': {},
};

function createSession(
  child: ChildProcess,
  send: Send,
  endWith: NodeJS.Signals = 'SIGKILL',
): Session {
  return {
    pid: child.pid,
    tools: async () => (await send('tools/list', {})).result?.tools ?? [],
    async call(name, input) {
      const { result, error } = await send('tools/call', { name, arguments: input });
      if (!result || result.isError)
        throw new Error(`${name} failed: ${JSON.stringify(error ?? result).slice(0, 500)}`);
      // A model reads every block, so all of them count as the answer.
      return (result.content ?? []).map((block) => block.text ?? JSON.stringify(block)).join('\n');
    },
    close: () => (child.kill(endWith) ? once(child, 'exit') : Promise.resolve()),
  };
}

/** Hands each answer on a stream of lines, or of server-sent events, to whoever waits for its id. */
function deliverFrom(
  input: Readable,
  waiting: Map<number | undefined, (answer: Answer) => void>,
  onRequest?: (request: Answer) => void,
): void {
  createInterface({ input })
    .on('error', () => {})
    .on('line', (line) => {
      const text = line.replace(/^data: /, '');
      if (!text.startsWith('{')) return;
      const answer: Answer = JSON.parse(text);
      if (answer.method) return onRequest?.(answer);
      waiting.get(answer.id)?.(answer);
      waiting.delete(answer.id);
    });
}

/** The person at this client confirms whatever they are asked. */
export async function overStdio(
  args: string[],
  env: Record<string, string> = {},
  onQuestion?: () => void,
): Promise<Session> {
  const child = spawn(process.execPath, args, {
    env: childEnv(env),
  });
  child.stderr.resume();
  const waiting = new Map<number | undefined, (answer: Answer) => void>();
  let lastId = 0;
  deliverFrom(child.stdout, waiting, ({ id, method }) => {
    const result = { action: 'accept', content: { confirm: true } };
    if (method !== 'elicitation/create') return;
    onQuestion?.();
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`);
  });
  child.on('exit', (code) => {
    for (const answer of waiting.values()) answer({ error: `the server exited with ${code}` });
  });
  const send: Send = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: lastId, method, params })}\n`);
    });
  await send('initialize', { ...HELLO, capabilities: { elicitation: {} } });
  child.stdin.write(`${INITIALIZED}\n`);
  return createSession(child, send);
}

export interface WebSession extends Session {
  post(path: string, body: string): Promise<string>;
}

export async function overHttp(
  launch: (port: string) => {
    args: string[];
    env?: Record<string, string>;
    endWith?: NodeJS.Signals;
  },
  era: 'old' | 'new',
  tokenAt: (origin: string) => Promise<string> | string = () => BEARER,
): Promise<WebSession> {
  const port = String(await freePort());
  const { args, env, endWith } = launch(port);
  const child = spawn(process.execPath, args, {
    env: childEnv(env),
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  child.stderr.resume();
  // A job that fails must leave no server behind.
  const end = (): unknown => child.kill(endWith);
  process.once('exit', end);
  child.once('exit', () => process.off('exit', end));
  const agent = new Agent({ keepAlive: true });
  child.on('exit', () => agent.destroy());
  const ask = (path: string, headers = {}, body?: string): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      const method = body === undefined ? 'GET' : 'POST';
      request({ host: '127.0.0.1', port, path, method, headers, agent }, resolve)
        .on('error', reject)
        .end(body);
    });
  const isUp = (): Promise<unknown> =>
    ask('/healthz').then(
      (reply) => reply.resume(),
      () => false,
    );
  while (child.exitCode === null && !(await isUp())) await sleep(50);
  const common: Record<string, string> = {
    authorization: `Bearer ${await tokenAt(`http://127.0.0.1:${port}`)}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const post = (path: string, body: string, more = {}) => ask(path, { ...common, ...more }, body);
  const waiting = new Map<number | undefined, (answer: Answer) => void>();
  let lastId = 0;
  let answersOnStream = false;
  const send: Send = async (method, params) => {
    const id = ++lastId;
    const onStream = answersOnStream && new Promise<Answer>((resolve) => waiting.set(id, resolve));
    const modern = era === 'new' && {
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': method,
      'mcp-name': String(params.name ?? ''),
    };
    const response = await post(
      '/mcp',
      JSON.stringify({
        jsonrpc: '2.0',
        id,
        method,
        params: modern ? { ...params, _meta: MODERN } : params,
      }),
      modern || {},
    );
    const session = response.headers['mcp-session-id'];
    if (method === 'initialize' && session) common['mcp-session-id'] = String(session);
    const body = await readText(response);
    return onStream && !body.includes('"result"')
      ? onStream
      : JSON.parse(body.slice(body.indexOf('{')));
  };
  if (era === 'old') {
    await send('initialize', HELLO);
    common['mcp-protocol-version'] = HELLO.protocolVersion;
    // A server that keeps sessions may answer on the GET stream.
    answersOnStream = true;
    void ask('/mcp', common).then(
      (response) => {
        answersOnStream = response.statusCode === 200;
        deliverFrom(
          response.on('error', () => {}),
          waiting,
        );
      },
      () => {},
    );
    (await post('/mcp', INITIALIZED)).resume();
    await sleep(200);
  }
  return {
    ...createSession(child, send, endWith),
    post: async (path, body) => readText(await post(path, body)),
  };
}
