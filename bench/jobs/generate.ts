import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Context } from '../context.js';
import {
  childEnv,
  expectIn,
  interleave,
  ROUNDS,
  runScript,
  type Sample,
  timed,
} from '../measure.js';
import { printComparison } from '../report.js';
import {
  CAPSMITH,
  freshFolder,
  GITHUB,
  generatorArguments,
  ORVAL_NODE,
  peerCommand,
} from '../workspace.js';

const ORVAL = `export default { api: { input: ${JSON.stringify(GITHUB)}, output: { mode: 'single', client: 'mcp', target: 'out/handlers.ts', schemas: 'out/schemas' } } };`;
const KUBB = `
import { pluginMcp } from '@kubb/plugin-mcp';
import { pluginOas } from '@kubb/plugin-oas';
import { pluginTs } from '@kubb/plugin-ts';
import { pluginZod } from '@kubb/plugin-zod';
export default { root: '.', input: { path: ${JSON.stringify(GITHUB)} }, output: { path: 'out', format: false, lint: false }, plugins: [pluginOas(), pluginTs(), pluginZod(), pluginMcp()] };`;

async function generateInto(
  args: string[],
  cwd: string,
  output: string,
  node?: string,
): Promise<Sample> {
  rmSync(join(cwd, output), { recursive: true, force: true });
  const run = await runScript(args, {
    cwd,
    node,
    weigh: true,
    env: { KUBB_DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1' },
  });
  if (!existsSync(join(cwd, output)) || readdirSync(join(cwd, output)).length === 0)
    throw new Error(`${args[0]} generated nothing.`);
  return run;
}

export const generateOurs = (folder: string, node?: string): Promise<Sample> =>
  generateInto([CAPSMITH, 'generate'], folder, 'generated', node);
const generateUntyped = (origin: string, node?: string): Promise<Sample> =>
  generateInto(generatorArguments('out', origin), freshFolder('untyped'), 'out', node);

export async function generate({ github, origin }: Context): Promise<void> {
  const { folder } = await github();
  const { ours, orval, untyped } = await interleave(
    {
      ours: () => generateOurs(folder, ORVAL_NODE),
      orval: () =>
        generateInto(
          [peerCommand('orval'), '--config', 'orval.config.mjs'],
          freshFolder('orval', { 'orval.config.mjs': ORVAL }),
          'out',
          ORVAL_NODE,
        ),
      untyped: () => generateUntyped(origin, ORVAL_NODE),
    },
    Math.min(ROUNDS, 3),
  );
  const job = "Generate GitHub's API from nothing, with types";
  printComparison({ job, ours, peer: 'Orval', theirs: orval, target: 10, mostMegabytes: 600 });
  printComparison({
    job: 'The same',
    ours,
    peer: 'openapi-mcp-generator (no types or CLI)',
    theirs: untyped,
  });
}

/** One round only, since it takes over a minute. */
export async function kubb({ github }: Context): Promise<void> {
  const ours = await generateOurs((await github()).folder);
  const theirs = await generateInto(
    [peerCommand('kubb'), 'generate', '--config', 'kubb.config.js'],
    freshFolder('kubb', { 'kubb.config.js': KUBB }),
    'out',
  );
  printComparison({ job: "Generate GitHub's API, one round", ours, peer: 'Kubb', theirs });
}

export async function watch({ github, origin }: Context): Promise<void> {
  const { folder } = await github();
  const manifest = join(folder, 'manifests/api/app.yaml');
  const original = readFileSync(manifest, 'utf8');
  const child = spawn(process.execPath, [CAPSMITH, 'generate', '--watch'], {
    cwd: folder,
    env: childEnv(),
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const lines = createInterface({ input: child.stderr })[Symbol.asyncIterator]();
  const settled = async (): Promise<void> => {
    for (let line = await lines.next(); !line.done && !line.value.startsWith('Watching'); )
      line = await lines.next();
  };
  let edits = 0;
  const edit = async (): Promise<Sample> => {
    const title = `Edit number ${++edits}`;
    const sample = await timed(() => {
      writeFileSync(
        manifest,
        original.replace(
          /^ {2}operations:\n/m,
          `$&    GET /users/{username}: { title: ${title}, description: ${title} }\n`,
        ),
      );
      return settled();
    });
    expectIn(readFileSync(join(folder, 'generated/api/search.ts'), 'utf8'), title);
    return sample;
  };
  try {
    await settled();
    const { ours, theirs } = await interleave({
      ours: edit,
      theirs: () => generateUntyped(origin),
    });
    printComparison({
      job: 'Regenerate under `--watch` after a manifest edit',
      ours,
      peer: "openapi-mcp-generator's full run",
      theirs,
      target: 2,
    });
  } finally {
    child.kill();
    writeFileSync(manifest, original);
  }
}
