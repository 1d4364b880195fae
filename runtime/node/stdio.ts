// MCP over stdin and stdout, one message a line. The SDK's own transport stops at 10 MB, copies
// its buffer for each chunk, and writes each answer by itself.
import { CapsmithError } from '../core/error.js';
import { printCount } from '../core/text.js';
import { Connection } from '../mcp/connection.js';
import { INVALID_REQUEST, JsonRpcError, PARSE_ERROR, type RequestId } from '../mcp/json-rpc.js';
import type { McpApp } from '../mcp/mcp-app.js';
import { parseRequest, tooManyBytes } from '../mcp/request-limits.js';
import { type Line, LineReader } from './lines.js';
import type { Write } from './output.js';

/** A transport whose settings are checked, and that has accepted nobody yet. */
export interface Listener {
  /** Calls `onGone` when no caller can come any more. */
  start(onGone: () => void): Promise<void>;
  /** Resolves once every call that was accepted has been answered. */
  stop(): Promise<void>;
}

const ID = String.raw`"id"\s*:\s*(-?\d{1,15}|"[\w.:-]*")`;
/** The top-level id comes before the first nested value, or after the last. */
const ID_AT_AN_END = new RegExp(String.raw`^\s*\{[^{[]*?${ID}|${ID}[^}\]]*\}\s*$`);

/** Finds the id of a line that could not be parsed. */
function findId(line: Line): RequestId | undefined {
  const [, first, last] = ID_AT_AN_END.exec(line.ends()) ?? [];
  const id = first ?? last;
  return id?.startsWith('"') ? id.slice(1, -1) : id === undefined ? undefined : Number(id);
}

async function greet({ context, toolset }: McpApp): Promise<void> {
  const { name, version } = context.app;
  const { length } = await toolset.list(context.localCaller);
  const [, program, ...words] = process.argv;
  const command = `node ${JSON.stringify(program)}`;
  // Only a built app has `mcp config`; `capsmith serve` does not.
  const advice =
    words[0] === 'mcp'
      ? `For an entry to paste into its settings, run this with a CLIENT such as claude-code or cursor:\n  ${command} mcp config CLIENT`
      : `Give it this command, to run in this folder:\n  ${command} ${words.map((word) => JSON.stringify(word)).join(' ')}`;
  context.log(
    `${name} ${version} serves ${printCount(length, 'MCP tool')} on stdio, with ${context.config.MCP_ACCESS} access.`,
  );
  context.log(
    `It is waiting for an MCP client, which normally starts it; Ctrl+C stops it.\n${advice}`,
  );
}

export function prepareStdio(app: McpApp, write: Write): Listener {
  const { context, localSender } = app;
  const maxBytes = context.config.MAX_REQUEST_BYTES;
  let unsent = '';
  const flush = (done?: () => void): void => {
    write(unsent, done);
    unsent = '';
  };
  /** The answers of one turn leave in one write. */
  const send = (message: object | undefined): void => {
    if (!message) return;
    if (unsent === '') setImmediate(flush);
    unsent += `${JSON.stringify(message)}\n`;
  };
  const connection = new Connection(app, { transport: 'stdio', send, scope: '' });

  const lines = new LineReader(maxBytes, (line) => {
    try {
      if (!line.bytes) throw tooManyBytes(maxBytes);
      void connection.receive(parseRequest(line.bytes), localSender).then(send);
    } catch (thrown) {
      if (line.ends().trim() === '') return;
      const error = CapsmithError.from(thrown);
      context.refuse({ caller: localSender.caller, surface: 'mcp' }, error);
      const code = error.code === 'too_large' ? INVALID_REQUEST : PARSE_ERROR;
      send(new JsonRpcError(code, error.message).toResponse(findId(line)));
    }
  });

  return {
    async start(onGone) {
      process.stdin.on('data', (chunk: Buffer) => lines.push(chunk)).on('end', () => lines.end());
      process.stdin.on('end', onGone).on('error', onGone);
      process.stdout.on('error', onGone);
      if (process.stdin.isTTY) await greet(app);
    },
    async stop() {
      process.stdin.pause();
      await app.idle();
      await new Promise<void>((resolve) => flush(resolve));
    },
  };
}
