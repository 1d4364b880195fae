// Tells when a manifest or document has changed.
import { EventEmitter, once } from 'node:events';
import { type FSWatcher, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../paths.js';

/** An editor's save is often several events. */
const SETTLE_MS = 20;
const MANIFEST = /\.ya?ml$/;

/** It watches folders, because many editors save by replacing the file. */
export class InputWatcher {
  readonly #root: string;
  readonly #manifests: string;
  readonly #watchers = new Map<string, FSWatcher>();
  /** The files that matter, and the folders on the way to them. */
  readonly #paths = new Set<string>();
  readonly #changed = new Set<string>();
  #wake: NodeJS.Timeout | undefined;
  readonly #events = new EventEmitter();

  constructor(root: string) {
    this.#root = root;
    this.#manifests = join(root, 'manifests');
    this.add([this.#manifests]);
  }

  /** They need not exist yet. */
  add(files: string[]): void {
    for (const file of files) {
      for (let path = file; path !== this.#root && path !== dirname(path); path = dirname(path)) {
        this.#paths.add(path);
        // Outside the project, only the file's own folder is watched.
        if (!isInside(path, this.#root)) break;
      }
    }
    // Parents come first, so that no folder can appear unseen.
    for (const folder of [...new Set([...this.#paths].map(dirname)), this.#manifests].sort())
      this.#watch(folder);
  }

  /** Waits for a change, and gives the paths that changed since the last call. */
  async changes(): Promise<string[]> {
    if (this.#changed.size === 0) await once(this.#events, 'settled');
    const changed = [...this.#changed];
    this.#changed.clear();
    return changed;
  }

  #watch(folder: string): void {
    if (this.#watchers.has(folder)) return;
    try {
      const watcher = watch(folder, (_, name) => this.#notice(join(folder, name ?? '')));
      watcher.on('error', () => this.#notice(folder));
      this.#watchers.set(folder, watcher);
    } catch (error) {
      // Its parent tells when it is there.
      if (!['ENOENT', 'ENOTDIR'].includes(`${(error as NodeJS.ErrnoException).code}`)) throw error;
    }
  }

  #notice(path: string): void {
    const isManifest =
      dirname(path) === this.#manifests ||
      (dirname(dirname(path)) === this.#manifests && MANIFEST.test(path));
    if (!isManifest && !this.#paths.has(path)) return;
    // A folder that was replaced, as by a checkout, needs a new watcher, and so does each one
    // inside it.
    for (const [folder, watcher] of this.#watchers) {
      if (!isInside(folder, path)) continue;
      watcher.close();
      this.#watchers.delete(folder);
    }
    this.#changed.add(path);
    clearTimeout(this.#wake);
    this.#wake = setTimeout(
      () => this.#changed.size > 0 && this.#events.emit('settled'),
      SETTLE_MS,
    );
  }
}
