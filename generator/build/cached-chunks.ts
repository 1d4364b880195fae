// Turns the runtime's chunks into the form that runtime/node/chunk-loader.ts starts from bytecode.
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { transform } from 'esbuild';
import { fingerprint } from '../fingerprint.js';
import type { ProjectFile } from '../model/model.js';
import { toolkitPath } from '../toolkit.js';
import { type Chunk, runEsbuild } from './esbuild.js';

/** The folder in a built app where the loader keeps bytecode. */
export const CODE_CACHE = '.code-cache';

/** CommonJS dependencies call `require`, which an ES module lacks. */
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);\n";

const requireOf = (specifier: string): string =>
  `process.getBuiltinModule("node:module").createRequire(import.meta.url)(${specifier})`;

const specifierOf = (path: string): string => JSON.stringify(`./${posix.basename(path)}`);

/** It is CommonJS too, which Node loads sooner than a second ES module. */
async function loaderOf(root: string): Promise<ProjectFile> {
  const { chunks } = await runEsbuild(root, '.', {
    entryPoints: [toolkitPath('dist/runtime/node/chunk-loader.js')],
    outfile: 'loader.mjs',
    platform: 'node',
    minifyWhitespace: true,
  });
  const text = chunks[0]?.text ?? '';
  const { code } = await transform(text, {
    format: 'cjs',
    define: { 'import.meta.filename': '__filename' },
    banner: '"use strict";',
  });
  return { path: `chunks/loader-${fingerprint(code)}.cjs`, text: code };
}

async function asScript({ path, text }: Chunk): Promise<ProjectFile> {
  const { code } = await transform(text, {
    format: 'cjs',
    target: 'node20.19',
    // A script that starts from cached bytecode cannot use `import()`, so these become `require`.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__url' },
    banner: '"use strict";',
    minifyWhitespace: true,
  });
  return { path: path.replace(/\.mjs$/, '.cjs'), text: `// ${fingerprint(code)}\n${code}` };
}

/** What an ES module imports in place of a chunk that has become a script. */
function facadeOf({ path, exports }: Chunk, loader: ProjectFile): ProjectFile {
  const lines = [
    `const { load } = ${requireOf(specifierOf(loader.path))};`,
    `const chunk = load(${specifierOf(path)});`,
    ...exports.map((name, at) => `const _${at} = chunk.${name}; export { _${at} as ${name} };`),
  ];
  return { path, text: `${lines.join('\n')}\n` };
}

/** The project's code may rely on all that an ES module can do, and so may whatever imports it. */
function modulesAmong(chunks: Chunk[], isProjectCode: (file: string) => boolean): Set<Chunk> {
  const modules = new Set(
    chunks.filter(
      ({ path, inputs, imports }) =>
        !path.startsWith('chunks/') ||
        inputs.some(isProjectCode) ||
        imports.some(
          (each) => each.external && each.kind !== 'require-call' && !isBuiltin(each.path),
        ),
    ),
  );
  for (const module of modules)
    for (const chunk of chunks)
      if (
        chunk.imports.some(({ path, kind }) => path === module.path && kind === 'import-statement')
      )
        modules.add(chunk);
  return modules;
}

/** Gives the files of `chunks`, and a main.mjs that starts the one at `cliPath`. */
export async function cachedChunks(
  root: string,
  chunks: Chunk[],
  cliPath: string,
  isProjectCode: (file: string) => boolean,
): Promise<ProjectFile[]> {
  const loader = await loaderOf(root);
  const modules = modulesAmong(chunks, isProjectCode);
  const scripts = chunks.filter((chunk) => !modules.has(chunk));
  const imported = new Set([...modules].flatMap(({ imports }) => imports.map(({ path }) => path)));
  const main = [
    '#!/usr/bin/env node',
    `const { load, saveCode } = ${requireOf(`"./${loader.path}"`)};`,
    `const { start } = await load(${specifierOf(cliPath)});`,
    'start(import.meta.url, saveCode);',
  ];
  return [
    { path: 'main.mjs', text: `${main.join('\n')}\n` },
    loader,
    ...[...modules].map(({ path, text }) => ({ path, text: REQUIRE + text })),
    ...(await Promise.all(scripts.map(asScript))),
    ...scripts.filter(({ path }) => imported.has(path)).map((chunk) => facadeOf(chunk, loader)),
  ];
}
