// Reads a variable's text as the kind of value that it should hold.
import type { Environment } from '../call.js';
import { CapsmithError } from '../error.js';

/** `value` is trimmed, and empty if the variable is unset and has no default. */
export type Reader<Value> = (value: string, name: string) => Value;

function refuse(name: string, value: string, wanted: string): never {
  throw new CapsmithError('misconfigured', `${name} is "${value}". Set it to ${wanted}.`);
}

export const text: Reader<string> = (value) => value;

export const list: Reader<string[]> = (value) =>
  value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

export function optional<Value>(read: Reader<Value>): Reader<Value | undefined> {
  return (value, name) => (value ? read(value, name) : undefined);
}

export function choice<const Choice extends string>(choices: readonly Choice[]): Reader<Choice> {
  return (value, name) =>
    choices.find((each) => each === value.toLowerCase()) ??
    refuse(name, value, `one of: ${choices.join(', ')}`);
}

export const flag: Reader<boolean> = (value, name) =>
  choice(['true', 'false'])(value, name) === 'true';

export function integer(min: number, max = Number.MAX_SAFE_INTEGER): Reader<number> {
  const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
  return (value, name) =>
    /^\d+$/.test(value) && Number(value) >= min && Number(value) <= max
      ? Number(value)
      : refuse(name, value, `a whole number ${range}`);
}

/** For a domain's own variables. */
export function integerSetting(
  env: Environment,
  name: string,
  fallback: number,
  min = 1,
  max = Number.MAX_SAFE_INTEGER,
): number {
  return optional(integer(min, max))(env[name]?.trim() ?? '', name) ?? fallback;
}
