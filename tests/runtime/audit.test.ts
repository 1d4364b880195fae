import { expect, test } from 'vitest';
import { api, auditOf, heldRequest, SAMPLE } from '../mcp/sample.js';
import { startServer } from '../support/mcp.js';

async function writeUnder(signal) {
  const server = await startServer(SAMPLE, { BASE_URL: api.origin });
  const text = `hold until ${signal}`;
  const call = server.post('/api', { action: 'desk.note.create', text }).catch(() => {});
  const { release } = await heldRequest(text);
  server.child.kill(signal);
  if (signal !== 'SIGKILL') release();
  await Promise.all([call, server.exited]);
  return auditOf(server.stderr());
}

test('a write that went out is on record even if the server is killed', async () => {
  expect(await writeUnder('SIGKILL')).toMatchObject([
    { capability: 'desk.note.create', outcome: 'started' },
  ]);
});

test('SIGHUP lets a write finish, and its two lines share an id', async () => {
  const [started, ended] = await writeUnder('SIGHUP');
  expect(ended).toMatchObject({ outcome: 'ok', callId: started.callId });
});
