// Prints type aliases on a thread of their own, which loads its compiler while manifests are read.
import { once } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import { toolkitPath } from '../../toolkit.js';
import type { Alias } from './side.js';

export class TypePrinter {
  readonly #worker = new Worker(toolkitPath('dist/generator/emit/types/worker.js'));
  readonly #failure = new Promise<never>((_, reject) => this.#worker.once('error', reject));

  constructor() {
    // It may fail before anything is waiting for it.
    this.#failure.catch(() => {});
  }

  /** Each call has a channel of its own, so a run that failed leaves no answer for the next. */
  async print(aliases: Alias[]): Promise<string> {
    const { port1, port2: port } = new MessageChannel();
    this.#worker.postMessage({ json: JSON.stringify(aliases), port }, [port]);
    const [text] = await Promise.race([this.#failure, once(port1, 'message')]);
    return text;
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}
