// The bytes that a script downloads. They stay out here, and the script holds only a handle.
import { toBase64 } from '../../runtime/core/bytes.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { isRecord } from '../../runtime/core/json.js';
import type { Bytes } from '../../runtime/core/result.js';

const MAX_MEGABYTES = 256;

export class ScriptFiles {
  readonly #files: Uint8Array[] = [];
  #size = 0;

  handleOf({ bytes, contentType }: Bytes): object {
    this.#size += bytes.length;
    if (this.#size > MAX_MEGABYTES * 1024 * 1024)
      throw new CapsmithError(
        'too_large',
        `A script may hold at most ${MAX_MEGABYTES} MB of files.`,
      );
    return { $file: `${this.#files.push(bytes)}`, size: bytes.length, contentType };
  }

  base64Of(handle: unknown): string {
    const bytes = this.#files[Number(handle) - 1];
    if (bytes) return toBase64(bytes);
    throw new CapsmithError('invalid_arguments', 'That is not a file that this script downloaded.');
  }

  /** `value`, with the file argument that each handle stands for. */
  fill(value: unknown): unknown {
    if (this.#files.length === 0) return value;
    if (Array.isArray(value)) return value.map((item) => this.fill(item));
    if (!isRecord(value)) return value;
    const { $file, size, ...rest } = value;
    if ($file !== undefined) return { ...rest, base64: this.base64Of($file) };
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.fill(item)]));
  }
}
