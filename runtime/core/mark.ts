// A text such as `[masked]`, which stands in a result for a hidden value and must not be written back.
import type { RoutedCall } from './call.js';
import { CapsmithError } from './error.js';
import { findText } from './find-text.js';
import { embeddedBase64Forms } from './secrets/spellings.js';

export class Mark {
  readonly #text: string;
  readonly #plain: RegExp;
  readonly #encoded: RegExp;

  constructor(text: string) {
    this.#text = text;
    this.#plain = new RegExp(`\\[${text.slice(1, -1)}\\]|${encodeURIComponent(text)}`, 'i');
    this.#encoded = new RegExp(embeddedBase64Forms(text).join('|').replaceAll('+', '\\+'));
  }

  /** Finds the mark as a caller may send it back, which can be inside an address. */
  test(text: string): boolean {
    // A file in base64 has neither character, and looking for one is many times faster.
    return (text.includes('[') || text.includes('%')) && this.#plain.test(text);
  }

  /** An agent or a script that edits a text file writes it back in base64. */
  refuseEncoded({ arguments: values, surface, parent }: RoutedCall): void {
    const place = (surface === 'mcp' || parent?.builtIn) && findText(values, this.#encoded);
    if (place)
      throw new CapsmithError(
        'invalid_arguments',
        `${place.join('.')} is base64 of a text that holds ${this.#text}, which stands for a value that was hidden in an earlier result. Writing it would overwrite the real value, so nothing was sent.`,
      );
  }
}
