// Compiles the toolkit to dist/, a file for each module. Apps are bundled from those files.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { build } from 'esbuild';

const SANDBOX = 'dist/sandbox/thread.js';
/** A bundled CommonJS package calls `require`, which an ES module lacks. */
const REQUIRE =
  'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);';

const options = {
  outdir: 'dist',
  outbase: '.',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
  write: false,
};

/** Each of these holds packages that an install of the toolkit then does not need. */
async function bundle(entry, more) {
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: [entry],
    bundle: true,
    minifyWhitespace: true,
    legalComments: 'none',
    metafile: true,
    ...more,
  });
  const [{ path, text }] = outputFiles;
  return { path, text, inputs: Object.keys(metafile.inputs) };
}

const [modules, thread, ...libraries] = await Promise.all([
  build({ ...options, entryPoints: ['generator/**/*.ts', 'runtime/**/*.ts', 'plugins/**/*.ts'] }),
  bundle('plugins/scripts/node/thread.ts', { format: 'cjs', loader: { '.wasm': 'base64' } }),
  bundle('plugins/sse/node/library.ts', { banner: { js: REQUIRE }, external: ['zod'] }),
  bundle('plugins/sessions/library.ts', { platform: 'browser' }),
]);
// One string, so that any bundle of the runtime can start the thread with no file to find.
const source = `export const source = ${JSON.stringify(thread.text)};\n`;
const bundles = [{ ...thread, path: resolve(SANDBOX), text: source }, ...libraries];

/** Only what changed is touched, since a command may be running from dist/ meanwhile. */
function write(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}

const outputs = new Map([...modules.outputFiles, ...bundles].map(({ path, text }) => [path, text]));
for (const [path, text] of outputs) write(path, text);
for (const name of readdirSync('dist', { recursive: true })) {
  if (name.endsWith('.js') && !outputs.has(resolve('dist', name))) rmSync(resolve('dist', name));
}

const { LICENCES_SUFFIX, printLicences } = await import('../dist/generator/build/licences.js');
for (const { path, inputs } of bundles) write(path + LICENCES_SUFFIX, printLicences(inputs));

// Generated code only lists a plug-in, so a project's compiler need not read the rest of its types.
const { pluginExport } = await import('../dist/generator/model/plugins.js');
for (const name of readdirSync('plugins')) {
  const type = "import('../../runtime/core/plugin.js').Plugin";
  const text = `export declare const ${pluginExport(name)}: ${type};\n`;
  write(`dist/plugins/${name}/plugin.d.ts`, text);
}
