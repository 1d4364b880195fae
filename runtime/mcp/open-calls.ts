// Cancellation for older clients on Streamable HTTP, which cancel by id in a request of their own.
// Clients count their ids from the same number, so each is given a session id to tell them apart.
// Nothing is kept under that id, and any replica takes it.
import type { Exchange, HttpResponse } from '../http/http.js';
import type { McpApp } from './mcp-app.js';
import type { PlainCall } from './plain-call.js';

const SESSION_HEADER = 'mcp-session-id';

interface OpenCall {
  exchange: Exchange;
  call: PlainCall;
  controller: AbortController;
}

const sessionOf = ({ request }: Exchange): string | undefined => request.header(SESSION_HEADER);

export class OpenCalls {
  readonly #app: McpApp;
  readonly #open = new Set<OpenCall>();

  constructor(app: McpApp) {
    this.#app = app;
  }

  static withSession(response: HttpResponse): HttpResponse {
    if (response.status !== 200) return response;
    return { ...response, headers: { ...response.headers, [SESSION_HEADER]: crypto.randomUUID() } };
  }

  add(exchange: Exchange, call: PlainCall, controller: AbortController): void {
    const open = { exchange, call, controller };
    this.#open.add(open);
    exchange.request.onClose(() => this.#open.delete(open));
  }

  async cancel(sender: Exchange, id: unknown): Promise<void> {
    const session = sessionOf(sender);
    const [open, another] = [...this.#open].filter(
      ({ exchange, call }) =>
        call.id === id && exchange.token === sender.token && sessionOf(exchange) === session,
    );
    // With no session id the call may be another client's, so only a read is cancelled.
    if (open && !another && (session || (await this.#isRead(open.call)))) open.controller.abort();
  }

  async #isRead({ name, input }: PlainCall): Promise<boolean> {
    const { toolset, context: runtime } = this.#app;
    return toolset.resolve(name, { arguments: input, caller: runtime.localCaller }).then(
      ({ capability }) => !capability.mutates,
      () => false,
    );
  }
}
