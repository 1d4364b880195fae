// The heap is capped far below what the rows would take together, so keeping them anywhere ends the
// process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { beforeAll, expect, test } from 'vitest';
import { startServer } from '../../support/mcp.js';
import { cleanEnv } from '../../support/project.js';
import { cli, ENTRY, newStore, TASK_COLUMNS } from '../../synapse/synapse.js';

const ROWS = 1_000_000;
const SMALL_HEAP = '--max-old-space-size=64';
const env = newStore({ SYNAPSE_SQL_TIMEOUT_MS: '25000' });

beforeAll(async () => {
  const fill = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${ROWS})
    INSERT INTO tasks (title, points) SELECT printf('%0100d', i), i % 1000 FROM n`;
  await cli(env, 'database', 'table', 'create', 'tasks', '--columns', JSON.stringify(TASK_COLUMNS));
  for (const sql of [fill, 'CREATE INDEX by_points ON tasks (points)'])
    await cli(env, '--yes', 'database', 'sql', 'execute', sql);
});

test.each([
  ['cursor', undefined],
  ['offset', undefined],
  ['cursor', 'points desc'],
])(
  'a server pages through a million rows by %s (ordered by %s), each row once',
  async (style, orderBy) => {
    const server = await startServer([SMALL_HEAP, ENTRY, 'mcp'], env);
    const seen = new Uint8Array(ROWS + 1);
    for (let offset = 0, cursor: string | null | undefined; cursor !== null; offset += 1000) {
      const place = style === 'cursor' ? { cursor } : { offset };
      const reply = await server.post('/api', {
        action: 'database.row.list',
        tableName: 'tasks',
        orderBy,
        limit: 1000,
        ...place,
      });
      const { data } = await reply.json();
      for (const { id } of data.rows) seen[id]++;
      expect(data.total).toBe(ROWS);
      cursor = data.nextCursor;
    }
    expect(seen.filter((times) => times === 1).length).toBe(ROWS);
    expect(await server.stop()).toBe(0);
  },
);

test('the CLI prints them all with --all', async () => {
  const words = ['database', 'row', 'list', 'tasks', '--all', '--limit', '1000'];
  const child = spawn(process.execPath, [SMALL_HEAP, ENTRY, ...words], {
    env: cleanEnv(env),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  let objects = 0;
  for await (const chunk of child.stdout) objects += chunk.toString().split('{').length - 1;
  expect([objects, (await closed)[0]]).toEqual([ROWS, 0]);
});
