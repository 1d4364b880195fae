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

/** Keeps values apart from words, so that each printer can keep them as text. */
function sentence(words: TemplateStringsArray, ...values: unknown[]): Sentence {
  const show = (value: unknown): string =>
    value === undefined
      ? 'none'
      : typeof value === 'string' && value
        ? value
        : stringifyJson(value);
  return words.flatMap((text, index) => (index === 0 ? [text] : [show(values[index - 1]), text]));
}

const finding =
  (kind: Kind) =>
  (words: TemplateStringsArray, ...values: unknown[]): Finding => ({
    kind,
    sentence: sentence(words, ...values),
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
