// A value in a document that knows where it stands. Documents stray from the standard, so every
// reading is checked.
import { isRecord } from '../../runtime/core/json.js';
import { type Place, throwProblem } from '../problems.js';
import type { SourceFile } from './sources.js';
import { isObject } from './survey.js';

const MAX_HOPS = 100;

const isScalar = (value: unknown): boolean =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';

export class DocumentNode {
  readonly value: unknown;
  readonly file: SourceFile;
  readonly key: string;
  readonly #parent: DocumentNode | undefined;
  /** What this node's `$ref` leads to. The keys written beside the `$ref` win over it. */
  #target: DocumentNode | undefined;

  constructor(value: unknown, file: SourceFile, parent?: DocumentNode, key = '') {
    this.value = value;
    this.file = file;
    this.key = key;
    this.#parent = parent;
  }

  get path(): string[] {
    return this.#parent ? [...this.#parent.path, this.key] : [];
  }

  /** The same on any machine. */
  get address(): string {
    return `${this.file.name}#/${this.path.join('/')}`;
  }

  /** The whole document. */
  get top(): DocumentNode {
    return toNode(this.file.sources.entry);
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get reference(): string | undefined {
    return isRecord(this.value) && typeof this.value.$ref === 'string'
      ? this.value.$ref
      : undefined;
  }

  /** Whether it is a `$ref` that leads nowhere. Ask a resolved node. */
  get dangles(): boolean {
    return this.#target ? this.#target.dangles : this.reference !== undefined;
  }

  place(): Place {
    return { file: this.file.label, ...this.file.layout().positionOf(this.path) };
  }

  note(message: string, subject?: string): void {
    this.file.sources.notes.add(this, message, subject);
  }

  refuse(message: string): never {
    throwProblem(message, this.place());
  }

  /** The value under `key`, as written. */
  at(key: string): DocumentNode {
    const { value } = this;
    if (isObject(value) && Object.hasOwn(value, key))
      return new DocumentNode(value[key], this.file, this, key);
    return this.#target?.at(key) ?? new DocumentNode(undefined, this.file, this, key);
  }

  /** As `at(key).value`, without making a node. Most keys that are asked for are absent. */
  valueAt(key: string): unknown {
    const { value } = this;
    return isObject(value) && Object.hasOwn(value, key) ? value[key] : this.#target?.valueAt(key);
  }

  has(key: string): boolean {
    return (this.valueAt(key) ?? null) !== null;
  }

  /** The value under `key`, with its `$ref` followed. */
  get(key: string): DocumentNode {
    return this.at(key).resolved();
  }

  /** What a reference that is written here leads to. If nothing, a note says why. */
  follow(reference = this.reference, hops = 0): DocumentNode | undefined {
    return reference === undefined ? undefined : this.file.sources.follow(this, reference, hops);
  }

  resolved(hops = 0): DocumentNode {
    if (this.reference === undefined || this.#target) return this;
    if (hops >= MAX_HOPS) {
      this.note('A $ref leads round in a circle, so what it stands for is left open.');
      return this;
    }
    const target = this.follow(this.reference, hops)?.resolved(hops + 1);
    if (!target || Object.keys(this.value as object).length === 1) return target ?? this;
    const merged = new DocumentNode(this.value, this.file, this.#parent, this.key);
    merged.#target = target;
    return merged;
  }

  keys(): string[] {
    const own = isObject(this.value) ? Object.keys(this.value) : [];
    if (this.reference === undefined) return own;
    return [...new Set([...(this.#target?.keys() ?? []), ...own])].filter((key) => key !== '$ref');
  }

  /** A list's items or a map's values, as written. */
  children(): DocumentNode[] {
    return this.keys().map((key) => this.at(key));
  }

  /** The items under `key`, with their `$ref`s followed. */
  list(key: string): DocumentNode[] {
    const items = this.get(key).children();
    return items.map((item) => item.resolved());
  }

  /**
   * Text is never taken through a `$ref`, which could name a file that is no part of the document.
   */
  text(key: string): string | undefined {
    const value = this.valueAt(key);
    return isScalar(value) ? String(value) : undefined;
  }

  /** A list of words. A single one may stand bare. */
  words(key: string): string[] {
    const value = this.valueAt(key);
    return (Array.isArray(value) ? value : [value]).filter(isScalar).map(String);
  }

  flag(key: string): boolean | undefined {
    const text = this.text(key)?.toLowerCase();
    return text === 'true' ? true : text === 'false' ? false : undefined;
  }

  /** Like `text`, but a number keeps its spelling, which costs a second parse. */
  exactText(key: string): string | undefined {
    return typeof this.valueAt(key) === 'number' ? this.at(key).spelling() : this.text(key);
  }

  /** Like `words`, for a list of names, in which `1.10` is not `1.1`. */
  exactWords(key: string): string[] {
    const list = this.at(key);
    if (!Array.isArray(list.value)) return this.words(key);
    return list.keys().flatMap((index) => list.exactText(index) ?? []);
  }

  /** A number as its author wrote it. */
  spelling(): string {
    const spelled = this.file.layout().spellingOf(this.path);
    // An overlay may have put another value here.
    return typeof spelled === 'string' && Number(spelled) === this.value
      ? spelled
      : String(this.value);
  }
}

/** All that a file holds. */
export const toNode = (file: SourceFile): DocumentNode => new DocumentNode(file.data, file);
