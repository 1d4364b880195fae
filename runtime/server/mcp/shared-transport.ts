// The transport of a Server that outlives its requests. Each request gets an id of ours, so callers' ids never meet.
import type {
  JSONRPCMessage,
  JSONRPCRequest,
  MessageExtraInfo,
  RequestId,
  Transport,
} from '@modelcontextprotocol/server';

export class SharedTransport implements Transport {
  onmessage?: Transport['onmessage'];
  readonly #waiting = new Map<RequestId | undefined, (answer: JSONRPCMessage) => void>();
  #lastId = 0;

  async start(): Promise<void> {}

  async close(): Promise<void> {}

  /** Only answers go out: without a stream, the server has no way to say anything else. */
  async send(message: JSONRPCMessage): Promise<void> {
    if ('method' in message) return;
    this.#waiting.get(message.id)?.(message);
    this.#waiting.delete(message.id);
  }

  /** Gives the function that cancels the request, which then gets no answer. */
  request(
    message: JSONRPCRequest,
    extra: MessageExtraInfo,
    onAnswer: (answer: JSONRPCMessage) => void,
  ): () => void {
    const id = ++this.#lastId;
    this.#waiting.set(id, (answer) => onAnswer({ ...answer, id: message.id }));
    this.onmessage?.({ ...message, id }, extra);
    return () => {
      if (this.#waiting.delete(id))
        this.onmessage?.({
          jsonrpc: '2.0',
          method: 'notifications/cancelled',
          params: { requestId: id },
        });
    };
  }
}
