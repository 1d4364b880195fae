// One difference between two models, and how much it matters.
import { isDeepStrictEqual } from 'node:util';
import { stringifyJson } from '../../runtime/core/json.js';

export const KINDS = ['wider', 'breaking', 'harmless'] as const;
export type Kind = (typeof KINDS)[number];

/**
 * Our own words at the even indexes, and between them the values that came from manifests and
 * documents.
 */
export type Sentence = string[];

export interface Finding {
  kind: Kind;
  sentence: Sentence;
}

export interface Change extends Finding {
  app: string;
  /** Absent for a change to the app as a whole. */
  capability?: string;
}

/** A tag that makes a finding. It keeps values apart from words, so that printers can quote them. */
export type Severity = (words: TemplateStringsArray, ...values: unknown[]) => Finding;

function show(value: unknown): string {
  if (value === undefined) return 'none';
  return typeof value === 'string' && value ? value : stringifyJson(value);
}

const finding =
  (kind: Kind): Severity =>
  (words, ...values) => ({
    kind,
    sentence: words.flatMap((text, index) => (index ? [show(values[index - 1]), text] : [text])),
  });

export const wider = finding('wider');
export const breaking = finding('breaking');
export const harmless = finding('harmless');

/** The order of keys, and keys that hold nothing, make no difference. */
export function differ(one: unknown, other: unknown): boolean {
  const [first, second] = [stringifyJson(one), stringifyJson(other)];
  return first !== second && !isDeepStrictEqual(JSON.parse(first), JSON.parse(second));
}

/** Each key of either side, with its value on both. */
export function paired<T>(
  before: Record<string, T> = {},
  after: Record<string, T> = {},
): [string, T | undefined, T | undefined][] {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...now.keys()])].map((key) => [
    key,
    old.get(key),
    now.get(key),
  ]);
}

/**
 * The settings that differ. A change is wider unless `kinds` says otherwise, so that a setting which
 * nobody has judged is never missed. `null` is for one that is compared elsewhere.
 */
export function listChanged<T extends object>(
  before: T | undefined,
  after: T | undefined,
  kinds: { [Key in keyof T]?: Severity | null } = {},
): { key: string; was: unknown; is: unknown; severity: Severity }[] {
  return paired<unknown>({ ...before }, { ...after }).flatMap(([key, was, is]) => {
    const severity = Object.hasOwn(kinds, key) ? kinds[key as keyof T] : wider;
    return severity && differ(was, is) ? { key, was, is, severity } : [];
  });
}

/** The members of `list` that `others` lacks. */
export function without<T>(list: T[] = [], others: T[] = []): T[] {
  const known = new Set(others);
  return list.filter((each) => !known.has(each));
}
