// Finds secrets in text, JSON and bytes, however they were encoded on the way.
import { binaryString, concatBytes, utf8Bytes, utf16DecoderFor } from '../bytes.js';
import type { Result } from '../result.js';
import { runAtOnce, SLICE_LENGTH, type Sliced } from '../slices.js';
import { applyEdits, jsonEdits, type Span } from '../splice.js';
import { isSecretAt } from './context.js';
import type { FormIndex } from './form-index.js';
import { DISTINCTIVE_LENGTH, type Reach } from './forms.js';
import { MAX_SPELLING_LENGTH } from './spellings.js';

export const MASK = '[masked]';

/** Enough for the label before a secret. */
const CONTEXT_LENGTH = 256;

export class Masker {
  readonly #indexes: () => FormIndex[];

  /** The indexes are asked for at each use, since a call may obtain a token after it has begun. */
  constructor(indexes: () => FormIndex[]) {
    this.#indexes = indexes;
  }

  mask(text: string): string {
    return runAtOnce(this.maskInSlices(text, 'text'));
  }

  /** Valid JSON stays valid. Bytes are left as they are. */
  maskResult(result: Result): Result {
    if (result.kind === 'bytes') return result;
    return { ...result, text: runAtOnce(this.maskInSlices(result.text, result.kind)) };
  }

  /** For what is about to be sent elsewhere, where an ordinary word counts even with no label. */
  mayBeIn(text: string): boolean {
    return runAtOnce(this.#find(text, 'alone')).length > 0;
  }

  *maskInSlices(text: string, kind: 'json' | 'text'): Sliced<string> {
    const spans = yield* this.#find(text);
    if (spans.length === 0) return text;
    const edits =
      kind === 'json'
        ? yield* jsonEdits(text, spans, MASK)
        : spans.map(({ start, end }) => ({ start, end, text: MASK }));
    return yield* applyEdits(text, edits);
  }

  /** Bytes cannot be masked, because a changed file is a broken one. */
  *isInBytes(bytes: Uint8Array): Sliced<boolean> {
    const text = utf16DecoderFor(bytes)?.decode(bytes);
    if (text && (yield* this.#find(text)).length > 0) return true;
    return yield* this.#isInRawBytes(bytes);
  }

  *#isInRawBytes(bytes: Uint8Array): Sliced<boolean> {
    const overlap = this.#overlap() + CONTEXT_LENGTH;
    for (let from = 0; from < bytes.length; from += SLICE_LENGTH) {
      const slice = bytes.subarray(from, from + SLICE_LENGTH + overlap);
      // A short match in binary data is chance.
      const shortest = slice.includes(0) ? DISTINCTIVE_LENGTH : 0;
      const spans = yield* this.#find(binaryString(slice));
      if (spans.some(({ start, end }) => end - start >= shortest)) return true;
      yield;
    }
    return false;
  }

  /** Gives a function that takes a file's pieces in turn, and says when a secret has come. */
  scanner(): (chunk: Uint8Array) => boolean {
    const [inRaw, inDecoded] = [this.#rawScanner(), this.#rawScanner()];
    let decoder: ReturnType<typeof utf16DecoderFor> | null;
    return (chunk) => {
      if (decoder === undefined) decoder = utf16DecoderFor(chunk) ?? null;
      const text = decoder?.decode(chunk, { stream: true });
      return inRaw(chunk) || (text !== undefined && inDecoded(utf8Bytes(text)));
    };
  }

  #rawScanner(): (chunk: Uint8Array) => boolean {
    let before: Uint8Array = new Uint8Array();
    return (chunk) => {
      const reach = this.#overlap() + CONTEXT_LENGTH;
      // Only the seam between two pieces is copied.
      const seam = concatBytes([before, chunk.subarray(0, reach)]);
      before = (chunk.length > reach ? chunk : seam).subarray(-reach);
      if (runAtOnce(this.#isInRawBytes(seam))) return true;
      return chunk.length > reach && runAtOnce(this.#isInRawBytes(chunk));
    };
  }

  /** How far a secret that starts in one slice may reach into the next. */
  #overlap(): number {
    return Math.max(...this.#indexes().map(({ maxLength }) => maxLength)) * MAX_SPELLING_LENGTH;
  }

  /** The places of the secrets, sorted by their start. They may overlap. */
  *#find(text: string, ordinaryReach: Reach = 'labelled'): Sliced<Span[]> {
    const found: Span[] = [];
    const overlap = text.length > SLICE_LENGTH ? this.#overlap() : 0;
    for (let from = 0; from < text.length; from += SLICE_LENGTH) {
      if (from > 0) yield;
      const slice = text.slice(from, from + SLICE_LENGTH + overlap);
      const spans: Span[] = [];
      for (const index of this.#indexes())
        for (const form of index.candidatesIn(slice)) {
          const judged = form.reach === 'labelled' ? { ...form, reach: ordinaryReach } : form;
          const pattern = form.pattern();
          pattern.lastIndex = 0;
          for (let match = pattern.exec(slice); match; match = pattern.exec(slice)) {
            if (match.index >= SLICE_LENGTH) break;
            const start = from + match.index;
            const end = start + match[0].length;
            if (isSecretAt(judged, text, start, end)) spans.push({ start, end });
          }
        }
      for (const span of spans.sort((one, other) => one.start - other.start)) found.push(span);
    }
    return found;
  }
}
