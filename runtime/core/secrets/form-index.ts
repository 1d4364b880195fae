// Tells quickly which of many forms may occur in a text.
import type { Form } from './forms.js';

const ANCHOR_LENGTH = 8;
/** Up to this many anchors, a native search for each beats one pass in JavaScript. */
const MAX_SEARCHED_ANCHORS = 32;
/** Each character shifts the hash by four bits, so only the last eight are left in it. */
const roll = (hash: number, code: number): number =>
  ((hash << 4) + Math.imul(code, 0x9e3779b1)) | 0;
/** The filter has at least this many slots for each hash. */
const FILTER_SPARSENESS = 8;
const slotOf = (hash: number, slots: number): number =>
  Math.imul(hash, 0x85ebca6b) >>> (Math.clz32(slots) + 1);

/**
 * Letters and digits are the same in every spelling, so a text without a run of them cannot hold
 * the form. The last long run is taken, because tokens of one issuer start alike.
 */
function anchorOf(text: string): string {
  const runs = text.split(/[^A-Za-z0-9]+/);
  return (
    runs.findLast((run) => run.length >= ANCHOR_LENGTH) ??
    runs.reduce((longest, run) => (run.length > longest.length ? run : longest))
  );
}

function hashOf(anchor: string): number {
  let hash = 0;
  for (const character of anchor.slice(-ANCHOR_LENGTH)) hash = roll(hash, character.charCodeAt(0));
  return hash;
}

export class FormIndex {
  /** The forms that are searched for one by one, with their anchors. */
  readonly #searched = new Map<Form, string>();
  /** The others, by the hash of their anchor's end. */
  readonly #hashed = new Map<number, Form[]>();
  /** Marks the slots that hashes fall in, so that most places in a text need no look in the map. */
  #filter: Uint8Array | undefined;
  #marks = 0;
  /** No form here is longer. */
  maxLength = 0;

  add(form: Form): void {
    this.maxLength = Math.max(this.maxLength, form.text.length);
    const anchor = anchorOf(form.text);
    if (anchor.length < ANCHOR_LENGTH || this.#searched.size < MAX_SEARCHED_ANCHORS) {
      this.#searched.set(form, anchor);
      return;
    }
    const hash = hashOf(anchor);
    const forms = this.#hashed.get(hash);
    if (forms) forms.push(form);
    else {
      this.#hashed.set(hash, [form]);
      this.#mark(hash);
    }
  }

  delete(form: Form): void {
    if (this.#searched.delete(form)) return;
    const hash = hashOf(anchorOf(form.text));
    const others = this.#hashed.get(hash)?.filter((other) => other !== form);
    if (others?.length) this.#hashed.set(hash, others);
    else this.#hashed.delete(hash);
  }

  candidatesIn(text: string): Form[] {
    const found: Form[] = [];
    for (const [form, anchor] of this.#searched) if (text.includes(anchor)) found.push(form);
    const filter = this.#filter;
    if (!filter || this.#hashed.size === 0) return found;
    const hits = new Set<Form[]>();
    for (let index = 0, hash = 0; index < text.length; index++) {
      hash = roll(hash, text.charCodeAt(index));
      const forms = filter[slotOf(hash, filter.length)] !== 0 && this.#hashed.get(hash);
      if (forms) hits.add(forms);
    }
    for (const forms of hits)
      for (const form of forms) if (text.includes(anchorOf(form.text))) found.push(form);
    return found;
  }

  /** A crowded filter is made anew, which also clears the marks of deleted hashes. */
  #mark(hash: number): void {
    if (this.#filter && ++this.#marks * FILTER_SPARSENESS < this.#filter.length) {
      this.#filter[slotOf(hash, this.#filter.length)] = 1;
      return;
    }
    this.#marks = this.#hashed.size;
    const slots = 2 ** Math.max(10, Math.ceil(Math.log2(this.#marks * FILTER_SPARSENESS * 2)));
    this.#filter = new Uint8Array(slots);
    for (const each of this.#hashed.keys()) this.#filter[slotOf(each, slots)] = 1;
  }
}
