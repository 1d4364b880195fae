// Compiles the toolkit to dist/. The runtime stays a file for each module, since apps are bundled
// from it. The command and its two compilers are bundles, which generator/bundles.ts loads.
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { build } from 'esbuild';
import { printManifestValidators } from './manifest-validators.mjs';

/** These read files of their own, or are large and seldom needed. All can be required. */
const EXTERNAL = [
  'esbuild',
  'unidecode',
  'undici',
  'iovalkey',
  '@modelcontextprotocol/sdk',
  '#sandbox-thread',
];
const CODE_CACHE = 'dist/generator/code-cache';

const options = {
  outdir: 'dist',
  outbase: '.',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
  write: false,
};

/** Its entry also exports a loader with a linter, which does not say that it may be left out. */
const withoutUnusedLoader = {
  name: 'without-unused-loader',
  setup({ onResolve, resolve }) {
    onResolve({ filter: /./ }, async ({ path, importer, kind, resolveDir, pluginData }) => {
      if (pluginData || !/[\\/]node_modules[\\/]openapi-typescript[\\/]/.test(importer)) return;
      const found = await resolve(path, { kind, resolveDir, pluginData: true });
      return { ...found, pluginData: undefined, sideEffects: false };
    });
  },
};

const hashOf = (text) => createHash('sha256').update(text).digest('hex').slice(0, 16);
const bundleFile = (name) => `dist/generator/bundles/${name}.cjs`;
/** A bundle's first line identifies its code. */
const firstLineOf = (name) => readFileSync(bundleFile(name), 'utf8').split('\n', 1)[0];

async function bundle(name, entry, more, hash) {
  const { outputFiles, metafile } = await build({
    ...options,
    ...(typeof entry === 'string' ? { entryPoints: [entry] } : { stdin: entry }),
    bundle: true,
    format: 'cjs',
    // A script that starts from cached bytecode cannot use `import()`, so these become `require`.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__url' },
    minifyWhitespace: true,
    legalComments: 'none',
    metafile: true,
    ...more,
  });
  const [{ text }] = outputFiles;
  const inputs = Object.keys(Object.values(metafile.outputs)[0].inputs);
  return { name, text: `// ${hash ?? hashOf(text)}\n${text}`, inputs };
}

/** These take seconds, so they are made again only when a version or the recipe changes. */
function libraryBundle(name, entry, more) {
  const recipe = [
    'scripts/compile.mjs',
    'package-lock.json',
    'generator/emit/types/library.ts',
    ...[name, 'typescript', 'esbuild'].map((each) => `node_modules/${each}/package.json`),
  ];
  const hash = hashOf(recipe.map((file) => existsSync(file) && readFileSync(file, 'utf8')).join());
  if (existsSync(bundleFile(name)) && firstLineOf(name) === `// ${hash}`) return undefined;
  return bundle(name, entry, { minify: true, ...more }, hash);
}

const [sandbox, entries, runtime, ...bundles] = await Promise.all([
  bundle('sandbox', 'plugins/scripts/node/thread.ts', { loader: { '.wasm': 'base64' } }),
  build({
    ...options,
    entryPoints: [
      'generator/main.ts',
      'generator/emit/types/worker.ts',
      'generator/build/licences.ts',
    ],
    bundle: true,
  }),
  build({ ...options, entryPoints: ['runtime/**/*.ts', 'plugins/**/*.ts'] }),
  bundle('program', 'generator/program.ts', {
    external: EXTERNAL,
    alias: { '@modelcontextprotocol/server/_shims': './runtime/node/sdk-shims.ts' },
    // Names and short lines stay, for the sake of stack traces.
    lineLimit: 160,
  }),
  libraryBundle('openapi-typescript', 'generator/emit/types/library.ts', {
    plugins: [withoutUnusedLoader],
  }),
  libraryBundle('ts-morph', 'ts-morph'),
  bundle('manifest-validators', { contents: printManifestValidators(), resolveDir: '.' }),
]);

/** Only what changed is touched, since a command may be running from dist/ meanwhile. */
function write(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  const staged = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(staged, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(staged, path);
}

const outputs = new Map(
  [...entries.outputFiles, ...runtime.outputFiles].map(({ path, text }) => [path, text]),
);
// As a string, so that any bundle of the runtime can start the thread with no file to find.
outputs.set(
  resolve('dist/sandbox/thread.js'),
  `export const source = ${JSON.stringify(sandbox.text)};\n`,
);
for (const [path, text] of outputs) write(path, text);
for (const name of readdirSync('dist', { recursive: true })) {
  if (name.endsWith('.js') && !outputs.has(resolve('dist', name))) rmSync(resolve('dist', name));
}

const { packagesAmong, printLicences } = await import('../dist/generator/build/licences.js');
write('dist/sandbox/LICENSES.txt', printLicences(packagesAmong('.', sandbox.inputs)));
for (const { name, text, inputs } of bundles.filter(Boolean)) {
  write(`${bundleFile(name)}.LICENSES.txt`, printLicences(packagesAmong('.', inputs)));
  write(bundleFile(name), text);
  const hash = firstLineOf(name).slice('// '.length);
  for (const file of existsSync(CODE_CACHE) ? readdirSync(CODE_CACHE) : []) {
    if (file.startsWith(`${name}-`) && !file.includes(hash))
      rmSync(`${CODE_CACHE}/${file}`, { force: true });
  }
}
