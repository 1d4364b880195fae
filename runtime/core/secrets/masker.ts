// Finds secrets in text, data and bytes, however they were encoded on the way.
import { binaryString, concatBytes, findUtf16Decoder, utf8Bytes } from '../bytes.js';
import { createRecord, isRecord, listEntries, listKeys } from '../json.js';
import { mapJson } from '../map-json.js';
import { isNumeric } from '../numbers.js';
import { runAtOnce, SLICE_LENGTH, type Sliced } from '../slices.js';
import { applyEdits, type Edit } from '../text-edits.js';
import type { FormIndex } from './form-index.js';
import { DISTINCTIVE_LENGTH } from './forms.js';
import { isSecretAt } from './labels.js';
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
    return runAtOnce(this.#maskText(text));
  }

  /** For small JSON data. Data that holds no secret is given back as it is. */
  maskData<Data>(data: Data): Data {
    return runAtOnce(this.maskInSlices(data)) as Data;
  }

  *maskInSlices(data: unknown): Sliced<unknown> {
    const indexes = this.#indexes().filter(({ isEmpty }) => !isEmpty);
    if (indexes.length === 0) return data;
    const hasNumber = indexes.some((index) => index.hasNumber);
    const minLength = Math.min(...indexes.map((index) => index.minLength));
    const isSuspect = (text: string): boolean =>
      text.length >= minLength &&
      (text.length > SLICE_LENGTH || indexes.some((index) => index.mayBeIn(text)));
    return yield* mapJson(data, (value, { key }) => {
      if (typeof value === 'string') return isSuspect(value) ? this.#maskText(value, key) : value;
      if (hasNumber && isNumeric(value) && isSuspect(String(value)))
        return runAtOnce(this.#find(String(value), key)).length > 0 ? MASK : value;
      if (!isRecord(value) || !listKeys(value).some(isSuspect)) return value;
      const entries = listEntries(value);
      if (entries.every(([name]) => this.mask(name) === name)) return value;
      return createRecord(entries.map(([name, member]) => [this.mask(name), member]));
    });
  }

  /** For what is about to be sent elsewhere, where an ordinary word counts even with no label. */
  mayBeIn(text: string): boolean {
    return runAtOnce(this.#find(text, undefined, false)).length > 0;
  }

  /** Bytes cannot be masked, because a changed file is a broken one. */
  *isInBytes(bytes: Uint8Array): Sliced<boolean> {
    const hasSecret = this.scanner();
    for (let from = 0; from < bytes.length; from += SLICE_LENGTH, yield)
      if (hasSecret(bytes.subarray(from, from + SLICE_LENGTH))) return true;
    return false;
  }

  /** Gives a function that takes a file's pieces in turn, and says when a secret has come. */
  scanner(): (chunk: Uint8Array) => boolean {
    const [inRaw, inDecoded] = [this.#scanBytes(), this.#scanBytes()];
    let decoder: ReturnType<typeof findUtf16Decoder> | null;
    return (chunk) => {
      if (decoder === undefined) decoder = findUtf16Decoder(chunk) ?? null;
      const text = decoder?.decode(chunk, { stream: true });
      return inRaw(chunk) || (text !== undefined && inDecoded(utf8Bytes(text)));
    };
  }

  #scanBytes(): (chunk: Uint8Array) => boolean {
    let tail: Uint8Array = new Uint8Array();
    return (chunk) => {
      const bytes = concatBytes([tail, chunk]);
      tail = bytes.subarray(-(this.#overlap() + CONTEXT_LENGTH));
      // A short match in binary data is chance.
      const shortest = bytes.includes(0) ? DISTINCTIVE_LENGTH : 0;
      const found = runAtOnce(this.#find(binaryString(bytes)));
      return found.some(({ start, end }) => end - start >= shortest);
    };
  }

  /** How far a secret that starts in one slice may reach into the next. */
  #overlap(): number {
    return Math.max(...this.#indexes().map(({ maxLength }) => maxLength)) * MAX_SPELLING_LENGTH;
  }

  *#maskText(text: string, key?: string): Sliced<string> {
    return yield* applyEdits(text, yield* this.#find(text, key));
  }

  /** The edits that mask the secrets, sorted by their start. `key` is the label of the whole text. */
  *#find(text: string, key?: string, needsLabel = true): Sliced<Edit[]> {
    const edits: Edit[] = [];
    const label = key === undefined ? '' : `"${key}":"`;
    const labelled = label + text;
    for (let from = 0; from < text.length; from += SLICE_LENGTH) {
      if (from > 0) yield;
      const slice = text.slice(from, from + SLICE_LENGTH + this.#overlap());
      for (const form of this.#indexes().flatMap((index) => index.listCandidates(slice)))
        for (const match of slice.matchAll(form.pattern())) {
          const [start, end] = [from + match.index, from + match.index + match[0].length];
          if (isSecretAt(form, labelled, label.length + start, label.length + end, needsLabel))
            edits.push({ start, end, text: MASK });
        }
    }
    return edits.sort((one, other) => one.start - other.start);
  }
}
