// One story that uses every exposed capability, told on each surface to a store of its own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { app } from '../../generated/synapse/app.js';
import { createService } from '../../generated/synapse/service.js';
import { loadApp } from '../../generator/load/load.js';
import { getDomain } from '../../runtime/core/names.js';
import { faultIn } from '../../runtime/core/schema/validator.js';
import { connect, startServer, textOf } from '../support/mcp.js';
import { ROOT, runNode } from '../support/project.js';
import { cli, ENTRY, newStore, TASK_COLUMNS } from './synapse.js';

const { capabilities } = JSON.parse(
  readFileSync(join(ROOT, 'generated/synapse/capabilities.json'), 'utf8'),
);
const tableName = 'tâches';
const taskId = 'task:1';

const STORY = [
  ['database.table.create', { tableName: 'draft', columns: TASK_COLUMNS }],
  ['database.table.rename', { tableName: 'draft', newName: tableName }],
  ['database.table.update', { tableName, description: 'Work to do.' }],
  ['database.column.create', { tableName, columnName: 'code', type: 'text', default: '007' }],
  ['database.column.rename', { tableName, columnName: 'code', newName: 'ref' }],
  ['database.column.update', { tableName, columnName: 'points', type: 'number' }],
  ['database.row.create', { tableName, data: { title: 'Ship', status: 'open' } }],
  [
    'database.rows.create',
    { tableName, data: [{ title: '計画', points: 1.5 }, { title: 'Test' }, { title: 'Rest' }] },
  ],
  ['database.row.update', { tableName, rowId: 2, data: { status: 'done' } }],
  ['database.rows.update', { tableName, where: { status: null }, data: { status: 'open' } }],
  [
    'database.choice.update',
    { tableName, columnName: 'status', choices: ['open', 'closed'], renames: { done: 'closed' } },
  ],
  ['database.choice_usage.get', { tableName, columnName: 'status' }],
  ['database.row.list', { tableName, where: { status: 'open' }, orderBy: 'title desc', limit: 2 }],
  ['database.row.count', { tableName, where: { ref: '007' } }],
  ['database.sql.read', { sql: 'SELECT title FROM tâches WHERE id < ?', params: [3] }],
  [
    'database.sql.execute',
    { sql: 'UPDATE tâches SET points = :points RETURNING id', params: { points: 2 } },
  ],
  ['database.row.delete', { tableName, rowId: 1 }],
  ['database.rows.delete', { tableName, where: { title: 'Rest' } }],
  ['database.column.delete', { tableName, columnName: 'ref' }],
  ['database.table.describe', { tableName }],
  ['database.table.list', {}],
  ['database.overview.get', {}],
  ['database.log.list', { tableName, limit: 20 }],
  ['database.table.delete', { tableName }],
  ['scheduler.action_type.list', {}],
  [
    'scheduler.task.create',
    { capability: 'database.table.list', cron: '0 9 * * *', timeZone: 'Europe/Madrid' },
  ],
  ['scheduler.task.update', { taskId, name: 'Census', at: '2099-01-01T09:00' }],
  ['scheduler.task.disable', { taskId }],
  ['scheduler.task.enable', { taskId }],
  ['scheduler.task.get', { taskId }],
  ['scheduler.task.list', { enabled: true, limit: 20 }],
  ['scheduler.run.list', { taskId, limit: 5 }],
  ['scheduler.runtime.inspect', {}],
];

async function commandLine({ id, cli: path }, input) {
  const command = (await app.domains[getDomain(id)].commands()).find(
    (candidate) => candidate.id === id,
  );
  const typed = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
  const flags = command.arguments.filter(
    ({ argument }) => argument in input && !command.positional.includes(argument),
  );
  return [
    '--yes',
    ...path.split(' '),
    ...command.positional.map((name) => typed(input[name])),
    ...flags.flatMap(({ argument, flag, alias }) => [
      `--${alias ?? flag}`,
      ...(input[argument] === true ? [] : [typed(input[argument])]),
    ]),
  ];
}

/**
 * Leaves out what must differ: the clock, the caller's name, and which servers run on the store.
 */
const comparable = (data) =>
  JSON.stringify(data, (key, value) =>
    ['time', 'createdAt', 'caller', 'owner', 'firing', 'servers'].includes(key)
      ? typeof value
      : value,
  );

const stores = Object.fromEntries(
  ['mcp', 'cli', 'http', 'service'].map((surface) => [surface, newStore({ MCP_ACCESS: 'high' })]),
);
const service = createService({ env: stores.service });
const [mcp, http] = await Promise.all([
  connect(ENTRY, { env: stores.mcp }),
  startServer(ENTRY, stores.http),
]);
const model = await loadApp(ROOT, 'synapse');
afterAll(() => service.close());

const SURFACES = {
  service: ({ service: method }, input) => service[method](input),
  mcp: async ({ tool }, input) => JSON.parse((await mcp.call(tool, input)).content[0].text),
  http: async ({ id }, input) =>
    (await (await http.post('/api', { action: id, ...input })).json()).data,
  cli: async (capability, input) => cli(stores.cli, ...(await commandLine(capability, input))),
};

const answers = new Map();
beforeAll(async () => {
  for (const [id, input] of STORY) {
    const capability = capabilities.find((candidate) => candidate.id === id);
    answers.set(
      id,
      await Promise.all(Object.values(SURFACES).map((call) => call(capability, input))),
    );
  }
});

test('the story covers the 33 exposed capabilities, which are the listed tools', async () => {
  const exposed = capabilities.filter((capability) => capability.exposed);
  expect(STORY.map(([id]) => id).sort()).toEqual(exposed.map(({ id }) => id).sort());
  expect((await mcp.tools()).map(({ name }) => name).sort()).toEqual(
    exposed.map(({ tool }) => tool).sort(),
  );
  expect(exposed).toHaveLength(33);
});

test.each(STORY)('%s gives the same data on every surface, in the shape that it declares', (id) => {
  const [first, ...others] = answers.get(id);
  expect(others.map(comparable)).toEqual(Array(3).fill(comparable(first)));
  const { output } = model.domains
    .flatMap((domain) => domain.capabilities)
    .find((capability) => capability.id === id).signature;
  expect(faultIn(first, output, model.outputDefinitions)).toBeUndefined();
});

test.each(['scheduler.task.delete', 'scheduler.task.execute'])(
  '%s is declared, and on no surface',
  async (id) => {
    const {
      exposed,
      tool,
      cli: path,
      service: method,
    } = capabilities.find((capability) => capability.id === id);
    expect([exposed, method in service]).toEqual([false, false]);
    expect((await http.post('/api', { action: id, taskId })).status).toBe(404);
    expect(
      (await runNode([ENTRY, '--yes', ...path.split(' '), taskId], { env: stores.cli })).code,
    ).toBe(2);
    const refusalOf = (name) =>
      mcp.call(name, { taskId }).then(
        (result) => (result.isError ? textOf(result) : 'answered'),
        (error) => error.message,
      );
    expect(await refusalOf(tool)).toMatch(/There is no|unknown/i);
  },
);
