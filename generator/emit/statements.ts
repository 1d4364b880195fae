// The imports and constants of which the declaration modules consist.
import { printLiteral } from './literal.js';

export const RUNTIME = 'capsmith/runtime';
export const DECLARE = 'capsmith/declare';

/** As `types`, so that this line stays the same when a capability comes or goes. */
export const IMPORT_TYPES = 'import type * as types from "./types.js";';

export const importValues = (names: string, module: string): string =>
  `import { ${names} } from "${module}";`;

export const importTypes = (names: string, module = RUNTIME): string =>
  `import type { ${names} } from "${module}";`;

export const exportConstant = (name: string, type: string, value: unknown): string =>
  `export const ${name}: ${type} = ${printLiteral(value)};`;
