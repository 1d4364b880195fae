// Compiles the toolkit to dist/, a file for each module. Apps are bundled from those files.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { build } from 'esbuild';

const options = {
  outdir: 'dist',
  outbase: '.',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
  write: false,
};

const [modules, sandbox] = await Promise.all([
  build({
    ...options,
    entryPoints: ['generator/**/*.ts', 'runtime/**/*.ts', 'plugins/**/*.ts'],
    format: 'esm',
  }),
  // One string, so that any bundle of the runtime can start the thread with no file to find.
  build({
    ...options,
    entryPoints: ['plugins/scripts/node/thread.ts'],
    bundle: true,
    format: 'cjs',
    loader: { '.wasm': 'base64' },
    minifyWhitespace: true,
    legalComments: 'none',
    metafile: true,
  }),
]);

/** Only what changed is touched, since a command may be running from dist/ meanwhile. */
function write(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}

const outputs = new Map(modules.outputFiles.map(({ path, text }) => [path, text]));
outputs.set(
  resolve('dist/sandbox/thread.js'),
  `export const source = ${JSON.stringify(sandbox.outputFiles[0].text)};\n`,
);
for (const [path, text] of outputs) write(path, text);
for (const name of readdirSync('dist', { recursive: true })) {
  if (name.endsWith('.js') && !outputs.has(resolve('dist', name))) rmSync(resolve('dist', name));
}

const { listPackages, printLicences } = await import('../dist/generator/build/licences.js');
const inputs = Object.keys(sandbox.metafile.inputs);
write('dist/sandbox/LICENSES.txt', printLicences(listPackages('.', inputs)));

// Generated code only lists a plug-in, so a project's compiler need not read the rest of its types.
const { pluginExport } = await import('../dist/generator/model/plugins.js');
for (const name of readdirSync('plugins')) {
  const type = "import('../../runtime/core/plugin.js').Plugin";
  write(
    `dist/plugins/${name}/plugin.d.ts`,
    `export declare const ${pluginExport(name)}: ${type};\n`,
  );
}
