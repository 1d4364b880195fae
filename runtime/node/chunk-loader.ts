// Loads a built app's chunks. Those of the runtime are CommonJS, since Node keeps no bytecode for an
// ES module. Those that hold the project's own code stay ES modules.
import { type CachedModule, runCached } from './code-cache.js';

const { existsSync } = process.getBuiltinModule('node:fs');
const { join } = process.getBuiltinModule('node:path');

const folder = join(import.meta.filename, '..');
const loaded = new Map<string, CachedModule>();

/** Only an `import()` leads to an ES module, and its promise follows this `then`. */
const importLater = (specifier: string): object => ({
  __esModule: true,
  // biome-ignore lint/suspicious/noThenProperty: It is meant to be awaited.
  then: (resolve: () => void, reject: () => void) => import(specifier).then(resolve, reject),
});

/** A chunk's `require`. Chunks name each other by `./NAME.mjs`, whichever kind they are. */
export function load(specifier: string): unknown {
  const known = loaded.get(specifier);
  if (known) return known.exports;
  if (!specifier.startsWith('./')) {
    const { getBuiltinModule } = process;
    return (
      getBuiltinModule(specifier) ??
      getBuiltinModule('node:module').createRequire(import.meta.filename)(specifier)
    );
  }
  const name = specifier.slice('./'.length, -'.mjs'.length);
  const file = join(folder, `${name}.cjs`);
  if (!existsSync(file)) return importLater(specifier);
  const chunk = runCached(file, load, join(folder, '..', '.code-cache'), name);
  loaded.set(specifier, chunk);
  return chunk.exports;
}

export function saveCode(use: string): void {
  for (const chunk of loaded.values()) chunk.saveCode(use);
}
