// A whole job through MCP on a real Prefect, whose flow is run by a real runner.
import { spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchProject } from '../../support/project.js';
import { condaProgram, findProgram, freePort } from '../programs.js';
import { savedFile, startAgent } from './agent.js';

const ACCOUNT = 'admin:prefect-Passw0rd';
const WAITING = { timeout: 240_000, interval: 300 };
const FLOW = `from prefect import flow, get_run_logger

@flow
def add(numbers: list[int]):
    get_run_logger().info(f"The sum is {sum(numbers)}")

if __name__ == "__main__":
    add.serve(name="sums")
`;

const lacksPrefect = !findProgram('micromamba');
if (lacksPrefect) console.warn('The test against Prefect is skipped, since micromamba is missing.');

async function startPrefect() {
  const prefect = condaProgram('prefect', ['prefect=3.6.23', 'greenlet', 'sqlalchemy<2.1']);
  const cwd = scratchProject({ 'flow.py': FLOW });
  const port = await freePort();
  const baseUrl = `http://127.0.0.1:${port}/api`;
  const env = {
    PATH: `${dirname(prefect)}:${process.env.PATH}`,
    HOME: cwd,
    PREFECT_HOME: cwd,
    DO_NOT_TRACK: '1',
    PREFECT_API_URL: baseUrl,
    PREFECT_API_AUTH_STRING: ACCOUNT,
    PREFECT_SERVER_API_AUTH_STRING: ACCOUNT,
    PREFECT_SERVER_UI_ENABLED: 'false',
    PREFECT_RUNNER_POLL_FREQUENCY: '1',
  };
  const start = (program, ...args) => {
    // Each starts processes of its own, which end with its group.
    const { pid } = spawn(program, args, { cwd, env, stdio: 'ignore', detached: true });
    onTestFinished(() => void process.kill(-pid, 'SIGKILL'));
  };
  start(
    prefect,
    'server',
    'start',
    '--analytics-off',
    '--no-services',
    '--host',
    '127.0.0.1',
    '--port',
    `${port}`,
  );
  await vi.waitFor(() => fetch(`${baseUrl}/health`), WAITING);
  start(join(dirname(prefect), 'python'), 'flow.py');
  return baseUrl;
}

test.skipIf(lacksPrefect)('an agent starts a run, waits for it and saves its log', async () => {
  const baseUrl = await startPrefect();
  const env = { BASE_URL: baseUrl, TOKEN: ACCOUNT, DOCUMENT_TOKEN: ACCOUNT };
  const agent = await startAgent('prefect', `${baseUrl}/openapi.json`, env);
  const { tool, idAt, resultAt, dataAt, pagesAt, questions } = agent;

  const names = Array.from({ length: 7 }, (_, index) => `report-${index}`);
  for (const name of names) await dataAt('POST /flows/', { name, tags: ['reports'] });
  const tagged = { flows: { tags: { all_: ['reports'] } }, sort: 'NAME_ASC', limit: 3 };
  const pages = await pagesAt('POST /flows/filter', tagged, '[].name');
  expect(pages).toEqual([names.slice(0, 3), names.slice(3, 6), names.slice(6)]);
  const numbered = await pagesAt('POST /flows/paginate', tagged, 'results[].name');
  expect(numbered).toEqual(pages);
  expect(questions).toEqual([expect.stringContaining(idAt('POST /flows/'))]);

  const byName = 'GET /deployments/name/{flow_name}/{deployment_name}';
  const sums = { flowName: 'add', deploymentName: 'sums' };
  const { id } = await vi.waitFor(() => dataAt(byName, sums), WAITING);
  const parameters = { numbers: [19, 23] };
  const run = await dataAt('POST /deployments/{id}/create_flow_run', { id, parameters });
  expect(questions).toHaveLength(2);

  const code = `for (;;) {
    const { state_type } = await api.${idAt('GET /flow_runs/{id}')}({ id: '${run.id}' });
    if (!['SCHEDULED', 'PENDING', 'RUNNING'].includes(state_type)) return state_type;
    await sleep(500);
  }`;
  expect((await tool('catalog_script_read', { code })).content[0].text).toBe('"COMPLETED"');
  await vi.waitFor(
    async () => {
      const log = await resultAt('GET /flow_runs/{id}/logs/download', { id: run.id });
      expect(`${savedFile(log)}`).toContain('The sum is 42');
    },
    { timeout: 30_000, interval: 500 },
  );
});
