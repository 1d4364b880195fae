// `npm run bench [JOB...]`. ROUNDS sets how often each contender runs.
import { cpus, totalmem } from 'node:os';
import { once } from '../runtime/core/once.js';
import type { Context } from './context.js';
import { http, stdio } from './jobs/calls.js';
import { features, surfaces } from './jobs/features.js';
import { files } from './jobs/files.js';
import { generate, kubb, watch } from './jobs/generate.js';
import { gitea } from './jobs/gitea.js';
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
} from './workspace.js';

const AGAINST_PEERS = { generate, kubb, watch, start, serve, stdio, http, cli, codemode };
const JOBS = { ...AGAINST_PEERS, tokens, gitea, surfaces, features, scripts, files, signin, sizes };

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(JOBS);
const unknown = wanted.find((name) => !Object.hasOwn(JOBS, name));
if (unknown) {
  console.error(`There is no job "${unknown}". The jobs are: ${Object.keys(JOBS).join(', ')}.`);
  process.exit(2);
}

installPeers();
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
