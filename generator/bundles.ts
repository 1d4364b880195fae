// Loads the toolkit's bundles, with the bytecode that V8 made of them in an earlier run. Parsing
// the TypeScript compiler would otherwise take longer than generating a small app. Only code is
// kept, never a result. Node's own `enableCompileCache` needs Node 22.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { threadId } from 'node:worker_threads';
import type { Format, ValidateFunction } from 'ajv';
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

function readCache(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

/** An install that is read-only or full works all the same, and only starts more slowly. */
function writeCache(file: string, script: Script): void {
  const staged = `${file}.${process.pid}.${threadId}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    try {
      // V8 does not check what it is given, so no run may ever see part of a file.
      writeFileSync(staged, script.createCachedData(), { flush: true });
      renameSync(staged, file);
    } finally {
      rmSync(staged, { force: true });
    }
  } catch {}
}

/** Each `use` has a cache of its own, since it runs other functions. */
export function loadBundle<Name extends keyof Bundles>(
  name: Name,
  use = '',
): LoadedBundle<Bundles[Name]> {
  const filename = toolkitPath(`dist/generator/bundles/${name}.cjs`);
  const source = readFileSync(filename, 'utf8');
  // V8 compares only the source's length, so a bundle's first line identifies it.
  const hash = source.slice('// '.length, source.indexOf('\n'));
  const key = [name, use.replace(/\W/g, ''), hash, process.version, process.arch].join('-');
  // Bytecode is run unchecked, so it lies where only those can write who could change the bundle.
  const cacheFile = toolkitPath(`dist/generator/code-cache/${key}`);
  const cachedData = readCache(cacheFile);
  const script = new Script(
    `(function (module, exports, require, __filename, __dirname, __url) {${source}\n})`,
    { filename, cachedData },
  );
  const module = { exports: {} as Bundles[Name] };
  script.runInThisContext()(
    module,
    module.exports,
    createRequire(filename),
    filename,
    dirname(filename),
    pathToFileURL(filename).href,
  );
  let isSaved = script.cachedDataRejected === false;
  return {
    exports: module.exports,
    saveCode() {
      if (!isSaved) writeCache(cacheFile, script);
      isSaved = true;
    },
  };
}
