// Files that `init` adds to a project, which it takes away again if it fails.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { throwProblem } from '../problems.js';

export class NewFiles {
  readonly #root: string;
  readonly #created: string[] = [];
  /** Relative to the project. */
  readonly written: string[] = [];

  constructor(root: string) {
    this.#root = root;
  }

  refuseExisting(path: string): void {
    if (!existsSync(join(this.#root, path))) return;
    throwProblem(
      `${path} already exists, and init never overwrites. Choose another name for the app, or move that away.`,
    );
  }

  /**
   * Claims a path that does not exist yet, makes the folders above it, and gives its absolute form.
   */
  claim(path: string): string {
    this.refuseExisting(path);
    const absolute = join(this.#root, path);
    this.#created.push(mkdirSync(dirname(absolute), { recursive: true }) ?? absolute);
    this.written.push(path);
    return absolute;
  }

  write(path: string, text: string): void {
    writeFileSync(this.claim(path), text);
  }

  undo(): void {
    for (const path of this.#created) rmSync(path, { recursive: true, force: true });
  }
}
