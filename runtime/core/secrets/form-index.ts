// Tells quickly which of many forms may occur in a text.
import type { Form } from './forms.js';

const ANCHOR_LENGTH = 8;
/** Up to this many anchors, a native search beats looking up each place in the text. */
const MAX_SEARCHED_ANCHORS = 128;

/**
 * Letters and digits are the same in every spelling, so a text without a run of them cannot hold
 * the form. The end of the last long run is taken, because tokens of one issuer start alike.
 */
function findAnchor(text: string): string {
  const runs = text.split(/[^A-Za-z0-9]+/);
  const long = runs.findLast((run) => run.length >= ANCHOR_LENGTH)?.slice(-ANCHOR_LENGTH);
  return long ?? runs.reduce((longest, run) => (run.length > longest.length ? run : longest));
}

export class FormIndex {
  /** By their anchors. */
  readonly #searched = new Map<string, Set<Form>>();
  readonly #lookedUp = new Map<string, Set<Form>>();
  #anySearched: RegExp | undefined;
  /** No form here is shorter, or longer. */
  minLength = Infinity;
  maxLength = 0;
  /** Whether a number could be one of them. */
  hasNumber = false;

  get isEmpty(): boolean {
    return this.#searched.size + this.#lookedUp.size === 0;
  }

  constructor(forms: Form[] = []) {
    for (const form of forms) this.add(form);
  }

  add(form: Form): void {
    this.minLength = Math.min(this.minLength, form.text.length);
    this.maxLength = Math.max(this.maxLength, form.text.length);
    this.hasNumber ||= /^[\d.-]+$/.test(form.text);
    const anchor = findAnchor(form.text);
    const isSearched = anchor.length < ANCHOR_LENGTH || this.#searched.size < MAX_SEARCHED_ANCHORS;
    const forms = isSearched ? this.#searched : this.#lookedUp;
    forms.set(anchor, (forms.get(anchor) ?? new Set<Form>()).add(form));
    if (isSearched) this.#anySearched = undefined;
  }

  delete(form: Form): void {
    const anchor = findAnchor(form.text);
    for (const forms of [this.#searched, this.#lookedUp])
      if (forms.get(anchor)?.delete(form) && forms.get(anchor)?.size === 0) forms.delete(anchor);
  }

  /** False for nearly every text that holds none of the forms. */
  mayBeIn(text: string): boolean {
    if (text.length < this.minLength) return false;
    this.#anySearched ??= new RegExp([...this.#searched.keys()].join('|'));
    return this.#anySearched.test(text) || (this.#lookedUp.size > 0 && this.#lookUp(text).size > 0);
  }

  listCandidates(text: string): Form[] {
    const searched = [...this.#searched].filter(([anchor]) => text.includes(anchor));
    const sets = [...searched.map(([, forms]) => forms), ...this.#lookUp(text)];
    return sets.flatMap((forms) => [...forms]);
  }

  #lookUp(text: string): Set<Set<Form>> {
    const found = new Set<Set<Form>>();
    for (let at = 0; this.#lookedUp.size > 0 && at + ANCHOR_LENGTH <= text.length; at++) {
      const forms = this.#lookedUp.get(text.slice(at, at + ANCHOR_LENGTH));
      if (forms) found.add(forms);
    }
    return found;
  }
}
