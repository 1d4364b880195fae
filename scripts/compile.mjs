// Compiles the toolkit to dist/. The runtime stays a file for each module, since apps are bundled from it.
// The command is bundled, with the packages that `serve` loads before its first answer, because that makes it start sooner.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { build } from 'esbuild';

const BUNDLED = [
  '@modelcontextprotocol/server',

  '@opentelemetry/api',
  'commander',
  'fastest-levenshtein',
  'pluralize',
];
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const options = {
  outdir: 'dist',
  outbase: '.',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
  write: false,
};

const [command, runtime] = await Promise.all([
  build({
    ...options,
    entryPoints: [
      'generator/main.ts',
      'generator/emit/types/worker.ts',
      'generator/build/licences.ts',
    ],
    bundle: true,
    splitting: true,
    chunkNames: 'generator/chunks/[name]-[hash]',
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    alias: { '@modelcontextprotocol/server/_shims': './runtime/node/sdk-shims.ts' },
    minifyWhitespace: true,
    lineLimit: 160,
    banner: { js: REQUIRE },
    metafile: true,
  }),
  build({ ...options, entryPoints: ['runtime/**/*.ts'] }),
]);

// Only what changed is touched, since a command may be running from dist/ meanwhile.
const outputs = new Map(
  [...command.outputFiles, ...runtime.outputFiles].map(({ path, text }) => [path, text]),
);
for (const [path, text] of outputs) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
for (const name of readdirSync('dist', { recursive: true })) {
  if (name.endsWith('.js') && !outputs.has(resolve('dist', name))) rmSync(resolve('dist', name));
}

const { LICENCES_FILE, packagesAmong, printLicences } = await import(
  '../dist/generator/build/licences.js'
);
writeFileSync(
  `dist/${LICENCES_FILE}`,
  printLicences(packagesAmong('.', Object.keys(command.metafile.inputs))),
);
