// Prints type aliases on a thread of their own, beside the other emitters, and remembers them for
// --watch.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { toolkitPath } from '../../toolkit.js';
import type { Alias } from './side.js';

export class TypePrinter {
  readonly #worker = new Worker(toolkitPath('dist/generator/emit/types/worker.js'));
  readonly #failure = new Promise<never>((_, reject) => this.#worker.once('error', reject));
  /** By app, what the last run printed for each alias. */
  readonly #printed = new Map<string, Map<string, string>>();

  constructor() {
    // It may fail before anything is waiting for it.
    this.#failure.catch(() => {});
  }

  /** One call at a time. */
  async print(app: string, aliases: Alias[]): Promise<string[]> {
    const before = this.#printed.get(app);
    this.#worker.postMessage(aliases.filter((alias) => !before?.has(alias)));
    const [fresh] = await Promise.race([this.#failure, once(this.#worker, 'message')]);
    let next = 0;
    const printed = new Map<string, string>(
      aliases.map((alias) => [alias, before?.get(alias) ?? fresh[next++]]),
    );
    this.#printed.set(app, printed);
    return [...printed.values()];
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}
