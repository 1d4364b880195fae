// The names that generated code gives to types and files.
import { memoised } from '../memo.js';

const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

const pascalCase = memoised((name) =>
  name
    .replace(/(?:^|[^A-Za-z0-9]+)([A-Za-z0-9]?)/g, (_, first: string) => first.toUpperCase())
    .replace(/^\d/, '_$&'),
);

export const nameType = (id: string, suffix: 'Input' | 'Output' | 'Arguments' | 'Item'): string =>
  pascalCase(id) + suffix;

/**
 * Gives the type name of each of `names`. Those that differ only in punctuation are told apart by a
 * number.
 */
export function createTypeNamer(names: string[], suffix: string): (name: string) => string {
  const uses = new Map<string, number>();
  const numbers = new Map<string, number>();
  for (const name of names) {
    const use = (uses.get(pascalCase(name)) ?? 0) + 1;
    uses.set(pascalCase(name), use);
    if (use > 1) numbers.set(name, use);
  }
  return (name) => `${pascalCase(name)}${suffix}${numbers.get(name) ?? ''}`;
}

/** Windows has no file named after a device. No domain ends in `_`, so the substitute is free. */
export const domainFileName = (domain: string): string =>
  WINDOWS_DEVICE.test(domain) ? `${domain}_` : domain;
