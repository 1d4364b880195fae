import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test, vi } from 'vitest';
import { connectTo, startServer, textOf } from '../../support/mcp.js';
import { ROOT, scratchProject } from '../../support/project.js';
import { buildNotes } from '../notes.js';
import { debianProgram, freePort } from '../programs.js';

const program = debianProgram('nginx', ['nginx-light']);
// The pause keeps calls in flight whenever a replica is told to stop.
const { api, entry, env } = await buildNotes(() => sleep(20));
const startReplica = (port = '0') => startServer(entry, { ...env, PORT: port });
const replicas = await Promise.all([1, 2, 3].map(() => startReplica()));
const portOf = ({ origin }) => new URL(origin).port;

const ports = {
  8080: await freePort(),
  8001: portOf(replicas[0]),
  8002: portOf(replicas[1]),
  8003: portOf(replicas[2]),
};
const site = readFileSync(join(ROOT, 'deploy/nginx.conf'), 'utf8').replace(
  /\b80\d\d\b/g,
  (port) => ports[port],
);
const scratchPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
  .map((kind) => `${kind}_temp_path ${kind};`)
  .join(' ');
const prefix = scratchProject({
  'nginx.conf': `daemon off; pid nginx.pid; events {} http { access_log off; ${scratchPaths}\n${site} }`,
});
const nginx = spawn(program, ['-p', prefix, '-c', 'nginx.conf', '-e', 'error.log'], {
  stdio: 'inherit',
});
afterAll(() => nginx.kill());
const origin = `http://127.0.0.1:${ports[8080]}`;
await vi.waitFor(() => fetch(`${origin}/healthz`), { timeout: 30_000 });

const callsServedBy = (replica) => replica.stderr().split('"outcome":"ok"').length - 1;

test('three replicas are restarted in turn under load, and no call fails or runs twice', async () => {
  const onQuestion = () => ({ action: 'accept', content: { confirm: true } });
  const [old, modern] = [
    await connectTo(`${origin}/mcp`, { client: 'v1' }),
    await connectTo(`${origin}/mcp`, { onQuestion }),
  ];
  const kinds = [
    [old, 'desk_note_create'],
    [modern, 'desk_note_create'],
    [modern, 'desk_script_execute'],
  ];
  const sent = [];
  const failures = [];
  let isOver = false;
  const callers = Array.from({ length: 18 }, async (_, index) => {
    const [app, tool] = kinds[index % kinds.length];
    while (!isOver) {
      const input = { text: `call ${sent.length}` };
      sent.push(JSON.stringify(input));
      const answer = await app.call(tool, input).then(textOf, String);
      if (answer !== JSON.stringify(input)) failures.push(answer);
    }
  });
  const untilBusy = (replica) =>
    vi.waitFor(() => expect(callsServedBy(replica)).toBeGreaterThan(100), { timeout: 60_000 });

  try {
    await Promise.all(replicas.map(untilBusy));
    for (const replica of replicas) {
      expect(await replica.stop()).toBe(0);
      await untilBusy(await startReplica(portOf(replica)));
    }
  } finally {
    isOver = true;
    await Promise.all(callers);
  }
  expect(failures).toEqual([]);
  expect(api.requests.map(({ body }) => String(body)).sort()).toEqual(sent.sort());
});
