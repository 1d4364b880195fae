// While writes are collected, ‹result 3.id› stands for a part of the third call's result.
import { findText, isRecord, parseJson, stringifyJson } from '../../runtime/core/index.js';

const PLACEHOLDER = /‹result (\d+)((?:\.[^.‹›]+)*)›/g;
const ONLY_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`);

export const hasPlaceholder = (value: unknown): boolean =>
  findText(value, /‹result \d/) !== undefined;

/** Whether a method of a result was called, whose outcome no placeholder can name. */
export const isComputed = (value: unknown): boolean =>
  findText(value, /‹result \d[^‹›]{0,500}\(\)/) !== undefined;

/** `results` has the JSON of each call that has been made, by its number. */
export function fillPlaceholders(value: unknown, results: ReadonlyMap<number, string>): unknown {
  const fill = (item: unknown): unknown => fillPlaceholders(item, results);
  if (Array.isArray(value)) return value.map(fill);
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item)]));
  if (typeof value !== 'string') return value;
  const look = (number = '', path = ''): unknown =>
    path
      .split('.')
      .slice(1)
      .reduce((part, key) => Object(part)[key], parseJson(results.get(Number(number)) ?? 'null'));
  const whole = ONLY_PLACEHOLDER.exec(value);
  if (whole) return look(whole[1], whole[2]);
  return value.replace(PLACEHOLDER, (_, number, path) => {
    const part = look(number, path);
    return typeof part === 'string' ? part : stringifyJson(part);
  });
}
