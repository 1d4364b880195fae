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
import { CAPSMITH, freshFolder, GITHUB, generatorArguments, SCRATCH } from '../workspace.js';

async function generateInto(args: string[], cwd: string, output: string): Promise<Sample> {
  rmSync(join(cwd, output), { recursive: true, force: true });
  const run = await runScript(args, {
    cwd,
    weigh: true,
    env: { DO_NOT_TRACK: '1' },
  });
  if (!existsSync(join(cwd, output)) || readdirSync(join(cwd, output)).length === 0)
    throw new Error(`${args[0]} generated nothing.`);
  return run;
}

export const generateOurs = (folder: string): Promise<Sample> =>
  generateInto([CAPSMITH, 'generate'], folder, 'generated');
const generateUntyped = (origin: string): Promise<Sample> =>
  generateInto(generatorArguments('out', origin), freshFolder('untyped'), 'out');

export async function generate({ github, origin }: Context): Promise<void> {
  const { folder } = await github();
  // Its command only starts this file in a second process.
  const heyApi = [
    join(SCRATCH, 'node_modules/@hey-api/openapi-ts/dist/run.mjs'),
    '-i',
    GITHUB,
    '-o',
    'out',
  ];
  const { ours, typed, untyped } = await interleave(
    {
      ours: () => generateOurs(folder),
      typed: () => generateInto(heyApi, freshFolder('hey-api'), 'out'),
      untyped: () => generateUntyped(origin),
    },
    Math.min(ROUNDS, 3),
  );
  const job = "Generate GitHub's API from nothing, with types";
  printComparison({ job, ours, peer: 'Hey API', theirs: typed, target: 4, mostMegabytes: 600 });
  printComparison({
    job: 'The same',
    ours,
    peer: 'openapi-mcp-generator (no types or CLI)',
    theirs: untyped,
  });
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
    expectIn(readFileSync(join(folder, 'generated/api/CAPABILITIES.md'), 'utf8'), title);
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
    });
  } finally {
    child.kill();
    writeFileSync(manifest, original);
  }
}
