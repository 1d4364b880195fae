// Changes to a project's files, which are undone unless they are kept.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyChanges, SIGNALS } from '../output/apply.js';
import type { Change } from '../output/changes.js';

export class Edits {
  readonly #root: string;
  /** What each changed file held at first, or nothing if it did not exist. */
  readonly #originals = new Map<string, Buffer | undefined>();

  constructor(root: string) {
    this.#root = root;
    for (const name of SIGNALS) process.on(name, this.#interrupt);
  }

  readonly #interrupt = (name: NodeJS.Signals): void => {
    this.undo();
    process.kill(process.pid, name);
  };

  #read(path: string): Buffer | undefined {
    const file = join(this.#root, path);
    return existsSync(file) ? readFileSync(file) : undefined;
  }

  #differs = ({ path, wanted }: Change): boolean => {
    const found = this.#read(path);
    return found && wanted !== undefined ? !found.equals(Buffer.from(wanted)) : found !== wanted;
  };

  /** Gives whether any file differed. */
  apply(changes: Change[]): boolean {
    const needed = changes.filter(this.#differs);
    for (const { path } of needed)
      if (!this.#originals.has(path)) this.#originals.set(path, this.#read(path));
    applyChanges(this.#root, needed);
    return needed.length > 0;
  }

  keep(): void {
    this.#originals.clear();
    for (const name of SIGNALS) process.off(name, this.#interrupt);
  }

  undo(): void {
    const changes = [...this.#originals].map(([path, wanted]) => ({ path, wanted }));
    this.keep();
    applyChanges(this.#root, changes.filter(this.#differs));
  }
}
