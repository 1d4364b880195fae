// Loads the toolkit's bundles, with the bytecode of an earlier run. Parsing the TypeScript compiler
// would otherwise take longer than generating a small app.
import { createRequire } from 'node:module';
import type { Format, ValidateFunction } from 'ajv';
import { runCached } from '../runtime/node/code-cache.js';
import { toolkitPath } from './toolkit.js';

/** scripts/compile.mjs makes these. */
interface Bundles {
  program: typeof import('./program.js');
  'openapi-typescript': typeof import('./emit/types/library.js');
  'manifest-validators': (
    formats: Record<string, Format>,
  ) => Record<'app' | 'domain', ValidateFunction>;
  'ts-morph': typeof import('ts-morph');
}

export interface LoadedBundle<Exports> {
  exports: Exports;
  /** Keeps the bytecode of all that has run so far, unless this run started from such a cache. */
  saveCode(): void;
}

/** Each `use` has a cache of its own, since it runs other functions. */
export function loadBundle<Name extends keyof Bundles>(
  name: Name,
  use = '',
): LoadedBundle<Bundles[Name]> {
  const filename = toolkitPath(`dist/generator/bundles/${name}.cjs`);
  const { exports, saveCode } = runCached(
    filename,
    createRequire(filename),
    toolkitPath('dist/generator/code-cache'),
    `${name}-${use.replace(/\W/g, '')}`,
  );
  return { exports: exports as Bundles[Name], saveCode: () => saveCode('all') };
}
