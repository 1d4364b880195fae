// openapi-typescript and ts-morph each bring a compiler. Each has a thread, which loads it while
// the manifests are read, and prints while the other files are made.
import { once } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import { toolkitPath } from '../toolkit.js';

/** Calls the functions that one module exports. Their arguments travel as JSON. */
class Thread<Module extends Record<string, (...args: never[]) => string>> {
  readonly #worker: Worker;
  readonly #failure: Promise<never>;

  constructor(module: string) {
    this.#worker = new Worker(toolkitPath('dist/generator/emit/thread.js'), { workerData: module });
    this.#failure = new Promise((_, reject) => this.#worker.once('error', reject));
    // It may fail before anything is waiting for it.
    this.#failure.catch(() => {});
  }

  /** Each call has a channel of its own, so a run that failed leaves no answer for the next. */
  async call<Name extends keyof Module>(
    name: Name,
    ...args: Parameters<Module[Name]>
  ): Promise<string> {
    const { port1, port2: port } = new MessageChannel();
    this.#worker.postMessage({ name, json: JSON.stringify(args), port }, [port]);
    const [text] = await Promise.race([this.#failure, once(port1, 'message')]);
    return text;
  }

  close(): void {
    void this.#worker.terminate();
  }
}

export class Printer {
  readonly aliases = new Thread<typeof import('./types/aliases.js')>('./types/aliases.js');
  readonly classes = new Thread<typeof import('./classes.js')>('./classes.js');

  close(): void {
    this.aliases.close();
    this.classes.close();
  }
}
