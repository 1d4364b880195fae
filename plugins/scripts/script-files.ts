// The bytes that a script downloads. They stay out here, and the script holds only a handle.
import { CapsmithError, fromBase64, isRecord, toBase64 } from '../../runtime/core/index.js';

const MAX_MEGABYTES = 256;

export class ScriptFiles {
  readonly #files: Map<string, Uint8Array>;
  #size = 0;

  /** `saved` holds an earlier run's files in base64. */
  constructor(saved: Record<string, string> = {}) {
    this.#files = new Map(Object.entries(saved).map(([key, base64]) => [key, fromBase64(base64)]));
  }

  /** The handle comes from the content, so an approval of one file covers no other. */
  async add(bytes: Uint8Array): Promise<string> {
    this.#size += bytes.length;
    if (this.#size > MAX_MEGABYTES * 1024 * 1024)
      throw new CapsmithError(
        'too_large',
        `A script may hold at most ${MAX_MEGABYTES} MB of files.`,
      );
    const digest = await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>);
    const handle = toBase64(new Uint8Array(digest, 0, 18));
    this.#files.set(handle, bytes);
    return handle;
  }

  readBase64(handle: unknown): string {
    const bytes = this.#files.get(handle as string);
    if (bytes) return toBase64(bytes);
    throw new CapsmithError('invalid_arguments', 'That is not a file that this script downloaded.');
  }

  /** `value`, with the file argument that each handle stands for. */
  fill(value: unknown): unknown {
    if (this.#files.size === 0) return value;
    if (Array.isArray(value)) return value.map((item) => this.fill(item));
    if (!isRecord(value)) return value;
    const { $file, size, ...rest } = value;
    if ($file !== undefined) return { ...rest, base64: this.readBase64($file) };
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.fill(item)]));
  }
}
