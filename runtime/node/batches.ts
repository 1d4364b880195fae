// JSON-RPC batches on stdio, which only the revision 2025-03-26 has.
import { isRecord } from '../core/json.js';
import { isRequestId } from '../mcp/json-rpc.js';

export const BATCH_REVISION = '2025-03-26';

interface Batch {
  unanswered: number;
  answers: object[];
}

/** Gathers the answers to a batch's requests, so that they leave as one list. */
export class Batches {
  readonly #byId = new Map<unknown, Batch>();
  readonly #send: (answers: object[]) => void;

  constructor(send: (answers: object[]) => void) {
    this.#send = send;
  }

  open(messages: unknown[]): void {
    const requests = messages.filter(isRecord).filter((each) => 'method' in each);
    const ids = new Set(requests.map(({ id }) => id).filter(isRequestId));
    const batch = { unanswered: ids.size, answers: [] };
    for (const id of ids) this.#byId.set(id, batch);
  }

  /** Gives whether the request was part of a batch. A cancelled one has no answer. */
  settle(id: unknown, answer?: object): boolean {
    const batch = this.#byId.get(id);
    if (!batch) return false;
    this.#byId.delete(id);
    if (answer) batch.answers.push(answer);
    if (--batch.unanswered === 0 && batch.answers.length > 0) this.#send(batch.answers);
    return true;
  }
}
