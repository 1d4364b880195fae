// MCP over stdin and stdout.
import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { isRecord } from '../core/json.js';
import type { McpApp } from '../mcp/mcp-app.js';
import { answerPlainCall, type PlainCall, plainCallOf } from '../mcp/plain-call.js';
import { createSdkServer, olderClientOf } from '../mcp/sdk-server.js';
import { LineTransport } from './line-transport.js';
import type { Write } from './output.js';
import type { Listener } from './serve.js';

async function greet({ context: runtime, toolset }: McpApp): Promise<void> {
  const { name, version } = runtime.app;
  const { length } = await toolset.list(runtime.localCaller);
  const [, program, ...words] = process.argv;
  const command = `node ${JSON.stringify(program)}`;
  // Only a built app has `mcp config`; `capsmith serve` does not.
  const advice =
    words[0] === 'mcp'
      ? `For an entry to paste into its settings, run this with a CLIENT such as claude-code or cursor:\n  ${command} mcp config CLIENT`
      : `Give it this command, to run in this folder:\n  ${command} ${words.map((word) => JSON.stringify(word)).join(' ')}`;
  runtime.log(
    `${name} ${version} serves ${length} MCP ${length === 1 ? 'tool' : 'tools'} on stdio, with ${runtime.config.MCP_ACCESS} access.`,
  );
  runtime.log(
    `It is waiting for an MCP client, which normally starts it; Ctrl+C stops it.\n${advice}`,
  );
}

export function prepareStdio(app: McpApp, write: Write): Listener {
  const transport = new LineTransport(app.context, write);
  const openCalls = new Map<unknown, AbortController>();
  const notify = (message: object): void => void transport.send(message);
  /** What the SDK made of the client's first messages. */
  let opened: { era: PlainCall['era']; server: Server } | undefined;
  let connection: ReturnType<typeof serveStdio> | undefined;

  const answer = async (call: PlainCall, server: Server): Promise<void> => {
    const controller = new AbortController();
    const { signal } = controller;
    const client = call.era === 'legacy' ? olderClientOf(server) : undefined;
    openCalls.set(call.id, controller);
    const response = await answerPlainCall(app, call, {
      ...app.localSender,
      ...client,
      signal,
      notify,
    });
    openCalls.delete(call.id);
    if (!signal.aborted) notify(response);
  };

  transport.intercept = (message) => {
    if (message.method === 'notifications/cancelled' && isRecord(message.params))
      openCalls.get(message.params.requestId)?.abort();
    const call = plainCallOf(message);
    if (!call || call.era !== opened?.era) return false;
    // A call that comes hard on the handshake waits its turn in the SDK.
    if (call.era === 'legacy' && !opened.server.getClientCapabilities()) return false;
    void answer(call, opened.server);
    return true;
  };

  return {
    async start(onGone) {
      const open = ({ era }: Pick<PlainCall, 'era'>): Server => {
        opened = { era, server: createSdkServer(app) };
        return opened.server;
      };
      connection = serveStdio(open, { transport });
      process.stdin.on('end', onGone).on('error', onGone);
      process.stdout.on('error', onGone);
      if (process.stdin.isTTY) await greet(app);
    },
    async stop() {
      process.stdin.pause();
      await app.idle();
      await connection?.close();
    },
  };
}
