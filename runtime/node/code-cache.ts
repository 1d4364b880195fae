// Runs a CommonJS file with the bytecode that V8 made of it in an earlier run, since compiling
// takes longer than a short command's work. Only code is kept, never a result. Node's own
// `enableCompileCache` needs Node 22.

// An `import` of these would load each of their lazy parts, such as streams.
const fs = process.getBuiltinModule('node:fs');
const { join } = process.getBuiltinModule('node:path');
const { pathToFileURL } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');

export interface CachedModule {
  exports: unknown;
  /**
   * Keeps the bytecode of all that has run so far. Each `use` runs other functions, and adds them
   * to the cache once.
   */
  saveCode(use: string): void;
}

/** A cache file's first line lists its uses. */
function readCache(file: string): { uses: string[]; cachedData?: Buffer } {
  try {
    const bytes = fs.readFileSync(file);
    const end = bytes.indexOf('\n');
    return {
      uses: bytes.toString('latin1', 0, end).split(' '),
      cachedData: bytes.subarray(end + 1),
    };
  } catch {
    return { uses: [] };
  }
}

/** A folder that is read-only or full works all the same, and only starts more slowly. */
function writeCache(folder: string, file: string, content: () => Buffer): void {
  const staged = `${file}.${process.pid}.${Math.random().toString(36).slice(2)}.tmp`;
  try {
    fs.mkdirSync(folder, { recursive: true });
    fs.accessSync(folder, fs.constants.W_OK);
    try {
      // V8 does not check what it is given, so no run may ever see part of a file.
      fs.writeFileSync(staged, content(), { flush: true });
      fs.renameSync(staged, file);
    } finally {
      fs.rmSync(staged, { force: true });
    }
  } catch {}
}

/**
 * V8 compares only the source's length, so the file's first line must be `// HASH`. Its
 * `import.meta.url` is `__url`. Bytecode is run unchecked, so `cacheFolder` must lie where only
 * those can write who could change the file.
 */
export function runCached(
  filename: string,
  require: (specifier: string) => unknown,
  cacheFolder: string,
  label: string,
): CachedModule {
  const source = fs.readFileSync(filename, 'utf8');
  const hash = source.slice('// '.length, source.indexOf('\n'));
  const cacheFile = join(cacheFolder, [label, hash, process.version, process.arch].join('-'));
  const { uses, cachedData } = readCache(cacheFile);
  const script = new Script(
    `(function (module, exports, require, __filename, __dirname, __url) {${source}\n})`,
    { filename, cachedData },
  );
  const module = { exports: {} };
  const url = pathToFileURL(filename).href;
  script.runInThisContext()(module, module.exports, require, filename, join(filename, '..'), url);
  const saved = script.cachedDataRejected === false ? uses : [];
  return {
    exports: module.exports,
    saveCode(use) {
      if (saved.includes(use)) return;
      saved.push(use);
      writeCache(cacheFolder, cacheFile, () =>
        Buffer.concat([Buffer.from(`${saved.join(' ')}\n`), script.createCachedData()]),
      );
    },
  };
}
