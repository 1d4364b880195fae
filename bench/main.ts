// `npm run bench [JOB...]`, and after that `node build/bench/main.mjs JOB` to run a job again with
// no build. ROUNDS sets how often each contender runs, and SAME_NODE=1 stays off Node 24.
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { once } from '../runtime/core/once.js';
import type { Context } from './context.js';
import { http, large, stdio } from './jobs/calls.js';
import { edits } from './jobs/edits.js';
import { features, surfaces } from './jobs/features.js';
import { files } from './jobs/files.js';
import { generate, watch } from './jobs/generate.js';
import { gitea } from './jobs/gitea.js';
import { policy } from './jobs/policy.js';
import { codemode, scripts } from './jobs/scripts.js';
import { signin } from './jobs/sign-in.js';
import { sizes } from './jobs/sizes.js';
import { cli, serve, start } from './jobs/start.js';
import { tokens } from './jobs/tokens.js';
import { startMock } from './mock.js';
import { printHead } from './report.js';
import {
  buildGeneratedPeer,
  buildProject,
  buildSmallProject,
  freshFolder,
  GITHUB,
  installPeers,
  NODE_24,
} from './workspace.js';

const AGAINST_PEERS = { generate, watch, start, serve, stdio, http, large, cli, codemode };
const ALONE = { tokens, gitea, surfaces, features, policy, edits, scripts, files, signin, sizes };
const JOBS = { ...AGAINST_PEERS, ...ALONE };

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(JOBS);
const unknown = wanted.find((name) => !Object.hasOwn(JOBS, name));
if (unknown) {
  console.error(`There is no job "${unknown}". The jobs are: ${Object.keys(JOBS).join(', ')}.`);
  process.exit(2);
}

// The run on Node 24 finds the peers installed.
if (!process.env.BENCH_RELAUNCHED) installPeers();
if (process.execPath !== NODE_24 && !process.env.SAME_NODE) {
  const env = { ...process.env, BENCH_RELAUNCHED: 'true' };
  process.exit(spawnSync(NODE_24, process.argv.slice(1), { env, stdio: 'inherit' }).status ?? 1);
}

const { origin, close } = await startMock();
const context: Context = {
  origin,
  env: { BASE_URL: origin, TOKEN: 'bench-api-token-0123456789' },
  github: once(() =>
    buildProject(freshFolder('github', { 'empty.js': '', 'package.json': '{}' }), GITHUB),
  ),
  small: once(buildSmallProject),
  generatedPeer: (document) => buildGeneratedPeer(origin, document),
};

console.log(
  `Node ${process.versions.node} on ${process.platform}, ${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
if (wanted.some((name) => name in AGAINST_PEERS))
  printHead('Against peers', 'Job', 'capsmith', 'Peer', 'Ratio', 'Target');
for (const [name, job] of Object.entries(JOBS)) if (wanted.includes(name)) await job(context);
close();
