// The names that generated code gives to types and files.
import { groupBy } from '../../runtime/core/collections.js';

const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

type Suffix = 'Input' | 'Output' | 'Arguments' | 'Item';

const pascalCase = (name: string): string =>
  name
    .replace(/(?:^|[^A-Za-z0-9]+)([A-Za-z0-9]?)/g, (_, first: string) => first.toUpperCase())
    .replace(/^\d/, '_$&');

export const nameType = (id: string, suffix: Suffix): string => pascalCase(id) + suffix;

/** For a module that has `IMPORT_TYPES`. */
export const referToType = (id: string, suffix: Suffix): string => `types.${nameType(id, suffix)}`;

/**
 * Gives the type name of each of `names`. Those that differ only in punctuation are told apart by a
 * number.
 */
export function createTypeNamer(names: string[], suffix: string): (name: string) => string {
  const namesakes = groupBy(names, pascalCase);
  return (name) => {
    const index = namesakes.get(pascalCase(name))?.indexOf(name) ?? 0;
    return `${pascalCase(name)}${suffix}${index > 0 ? index + 1 : ''}`;
  };
}

/** Windows has no file named after a device. No domain ends in `_`, so the substitute is free. */
export const domainFileName = (domain: string): string =>
  WINDOWS_DEVICE.test(domain) ? `${domain}_` : domain;
