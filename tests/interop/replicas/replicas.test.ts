import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { connectTo, startServer, textOf } from '../../support/mcp.js';
import { buildNotes } from '../notes.js';
import { freePort } from '../programs.js';
import { startBalancer } from './balancer.js';

// The pause keeps calls in flight whenever a replica is told to stop.
const { api, entry, env } = await buildNotes(() => sleep(20));
const startReplica = (port = '0') => startServer(entry, { ...env, PORT: port });
const replicas = await Promise.all([1, 2, 3].map(() => startReplica()));
const portOf = ({ origin }) => new URL(origin).port;

const origin = await startBalancer(await freePort(), replicas.map(portOf));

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
