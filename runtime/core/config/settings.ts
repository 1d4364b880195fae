// Reading a variable as the kind of value that it should hold.
import type { Environment } from '../call.js';
import { CapsmithError } from '../error.js';

export function choiceSetting<Choice extends string>(
  env: Environment,
  name: string,
  choices: readonly Choice[],
  fallback: Choice,
): Choice {
  const value = env[name]?.trim().toLowerCase() || fallback;
  const choice = choices.find((candidate) => candidate === value);
  if (choice === undefined)
    throw new CapsmithError(
      'misconfigured',
      `${name} is "${env[name]}". Set it to one of: ${choices.join(', ')}.`,
    );
  return choice;
}

export function integerSetting(
  env: Environment,
  name: string,
  fallback: number,
  least = 1,
  most = Number.MAX_SAFE_INTEGER,
): number {
  const text = env[name]?.trim();
  if (!text) return fallback;
  const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
  if (value >= least && value <= most) return value;
  const range =
    most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  throw new CapsmithError(
    'misconfigured',
    `${name} is "${text}". Set it to a whole number ${range}.`,
  );
}

export function listSetting(env: Environment, name: string): string[] {
  return (env[name] ?? '')
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}
