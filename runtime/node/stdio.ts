// MCP over stdin and stdout, one message a line.
import {
  INVALID_REQUEST,
  isJSONRPCRequest,
  type JSONRPCMessage,
  PARSE_ERROR,
  type Transport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { CapsmithError } from '../core/error.js';
import { isRecord } from '../core/json.js';
import type { Runtime } from '../runtime.js';
import { parseRequest, tooManyBytes } from '../server/mcp/request-limits.js';
import type { ToolServers } from '../server/mcp/servers.js';
import { type Line, LineReader } from './lines.js';
import type { Write } from './output.js';
import type { Listener } from './serve.js';

const ID = String.raw`"id"\s*:\s*(-?\d{1,15}|"[\w.:-]*")`;
/** The top-level id comes before the first nested value, or after the last. */
const ID_AT_AN_END = new RegExp(String.raw`^\s*\{[^{[]*?${ID}|${ID}[^}\]]*\}\s*$`);

/** The SDK's own stops at 10 MB, copies its buffer for each chunk, and writes each answer by itself. */
class LineTransport implements Transport {
  onmessage?: Transport['onmessage'];
  readonly #runtime: Runtime;
  readonly #write: Write;
  readonly #maxBytes: number;
  #unsent = '';

  constructor(runtime: Runtime, write: Write) {
    this.#runtime = runtime;
    this.#maxBytes = runtime.config.MAX_REQUEST_BYTES;
    this.#write = write;
  }

  async start(): Promise<void> {
    const lines = new LineReader(this.#maxBytes, (line) => this.#receive(line));
    process.stdin.on('data', (chunk: Buffer) => lines.push(chunk)).on('end', () => lines.end());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#queue(message);
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.#flush(resolve));
  }

  /** The answers of one turn leave in one write. */
  #queue(message: unknown): void {
    if (this.#unsent === '') setImmediate(() => this.#flush());
    this.#unsent += `${JSON.stringify(message)}\n`;
  }

  #flush(done?: () => void): void {
    this.#write(this.#unsent, done);
    this.#unsent = '';
  }

  #receive(line: Line): void {
    try {
      if (!line.bytes) throw tooManyBytes(this.#maxBytes);
      const message = parseRequest(line.bytes);
      // The SDK drops a malformed request in silence, which would leave its sender waiting.
      if (
        !isRecord(message) ||
        ('method' in message && 'id' in message && !isJSONRPCRequest(message))
      )
        this.#refuse(
          line,
          INVALID_REQUEST,
          'The line is not a JSON-RPC 2.0 message. Send one object a line.',
        );
      else this.onmessage?.(message as JSONRPCMessage);
    } catch (thrown) {
      const { code, message } = CapsmithError.from(thrown);
      if (line.ends().trim() === '') return;
      this.#runtime.router.refuse(
        { caller: this.#runtime.localCaller, surface: 'mcp' },
        CapsmithError.from(thrown),
      );
      this.#refuse(line, code === 'too_large' ? INVALID_REQUEST : PARSE_ERROR, message);
    }
  }

  #refuse(line: Line, code: number, message: string): void {
    const [, first, last] = ID_AT_AN_END.exec(line.ends()) ?? [];
    const id = first ?? last ?? 'null';
    this.#queue({
      jsonrpc: '2.0',
      id: /^-?\d/.test(id) ? Number(id) : JSON.parse(id),
      error: { code, message },
    });
  }
}

async function greet(runtime: Runtime, { toolset }: ToolServers): Promise<void> {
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
    `${name} ${version} serves ${length} MCP ${length === 1 ? 'tool' : 'tools'} on stdio, with ${runtime.access} access.`,
  );
  runtime.log(
    `It is waiting for an MCP client, which normally starts it; Ctrl+C stops it.\n${advice}`,
  );
}

export function prepareStdio(runtime: Runtime, servers: ToolServers, write: Write): Listener {
  const transport = new LineTransport(runtime, write);
  let connection: ReturnType<typeof serveStdio> | undefined;
  return {
    async start(onGone) {
      connection = serveStdio(() => servers.create(), { transport });
      process.stdin.on('end', onGone).on('error', onGone);
      process.stdout.on('error', onGone);
      if (process.stdin.isTTY) await greet(runtime, servers);
    },
    async stop() {
      process.stdin.pause();
      await servers.idle();
      await connection?.close();
    },
  };
}
