// JSON-RPC over stdin and stdout, one message a line. The SDK's own transport stops at 10 MB,
// copies its buffer for each chunk, and writes each answer by itself.
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import type { Context } from '../core/context.js';
import { CapsmithError } from '../core/error.js';
import { isRecord } from '../core/json.js';
import {
  errorMessage,
  INVALID_REQUEST,
  isRequestId,
  PARSE_ERROR,
  type RequestId,
} from '../mcp/json-rpc.js';
import { parseRequest, tooManyBytes } from '../mcp/request-limits.js';
import { BATCH_REVISION, Batches } from './batches.js';
import { type Line, LineReader } from './lines.js';
import type { Write } from './output.js';

const ID = String.raw`"id"\s*:\s*(-?\d{1,15}|"[\w.:-]*")`;
/** The top-level id comes before the first nested value, or after the last. */
const ID_AT_AN_END = new RegExp(String.raw`^\s*\{[^{[]*?${ID}|${ID}[^}\]]*\}\s*$`);

/** The id of a line that could not be parsed. */
function idIn(line: Line): RequestId | undefined {
  const [, first, last] = ID_AT_AN_END.exec(line.ends()) ?? [];
  const id = first ?? last;
  return id?.startsWith('"') ? id.slice(1, -1) : id === undefined ? undefined : Number(id);
}

export class LineTransport implements Transport {
  onmessage?: Transport['onmessage'];
  /** Sees each message first, and gives whether it has dealt with it. */
  intercept: (message: Record<string, unknown>) => boolean = () => false;
  /** The revision that an older client asked for. */
  #revision: string | undefined;
  readonly #runtime: Context;
  readonly #write: Write;
  readonly #batches = new Batches((answers) => this.#queue(answers));
  #unsent = '';

  constructor(runtime: Context, write: Write) {
    this.#runtime = runtime;
    this.#write = write;
  }

  async start(): Promise<void> {
    const lines = new LineReader(this.#runtime.config.MAX_REQUEST_BYTES, (line) =>
      this.#read(line),
    );
    process.stdin.on('data', (chunk: Buffer) => lines.push(chunk)).on('end', () => lines.end());
  }

  async send(message: object): Promise<void> {
    const isAnswer = 'id' in message && !('method' in message);
    if (!isAnswer || !this.#batches.settle(message.id, message)) this.#queue(message);
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.#flush(resolve));
  }

  /** The answers of one turn leave in one write. */
  #queue(message: object): void {
    if (this.#unsent === '') setImmediate(() => this.#flush());
    this.#unsent += `${JSON.stringify(message)}\n`;
  }

  #flush(done?: () => void): void {
    this.#write(this.#unsent, done);
    this.#unsent = '';
  }

  #read(line: Line): void {
    let parsed: unknown;
    try {
      if (!line.bytes) throw tooManyBytes(this.#runtime.config.MAX_REQUEST_BYTES);
      parsed = parseRequest(line.bytes);
    } catch (thrown) {
      if (line.ends().trim() === '') return;
      const error = CapsmithError.from(thrown);
      this.#runtime.refuse({ caller: this.#runtime.localCaller, surface: 'mcp' }, error);
      const code = error.code === 'too_large' ? INVALID_REQUEST : PARSE_ERROR;
      this.#queue(errorMessage(idIn(line), code, error.message));
      return;
    }
    if (Array.isArray(parsed) && parsed.length > 0 && this.#revision === BATCH_REVISION) {
      this.#batches.open(parsed);
      for (const message of parsed) this.#receive(message);
    } else this.#receive(parsed);
  }

  #receive(message: unknown): void {
    if (isRecord(message)) {
      const { method, params } = message;

      if (method === 'initialize' && isRecord(params)) this.#revision = `${params.protocolVersion}`;
      if (method === 'notifications/cancelled' && isRecord(params))
        this.#batches.settle(params.requestId);
      if (this.intercept(message)) return;
      // The SDK drops a malformed request in silence, which would leave its sender waiting.
      if (!('method' in message && 'id' in message) || isJSONRPCRequest(message)) {
        this.onmessage?.(message as JSONRPCMessage);
        return;
      }
    }
    const id = isRecord(message) && isRequestId(message.id) ? message.id : undefined;
    const advice = 'The line is not a JSON-RPC 2.0 message. Send one object a line.';
    void this.send(errorMessage(id, INVALID_REQUEST, advice));
  }
}
