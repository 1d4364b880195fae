// A real Prefect on loopback, with a runner that serves one flow.
import { spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { scratchProject } from '../../support/project.js';
import { condaProgram, findProgram, freePort } from '../programs.js';

export const ACCOUNT = 'admin:prefect-Passw0rd';
export const WAITING = { timeout: 240_000, interval: 300 };
const FLOW = `from prefect import flow, get_run_logger

@flow
def add(numbers: list[int]):
    get_run_logger().info(f"The sum is {sum(numbers)}")

if __name__ == "__main__":
    add.serve(name="sums")
`;

export const lacksPrefect = !findProgram('micromamba');
if (lacksPrefect) console.warn('The test against Prefect is skipped, since micromamba is missing.');

export async function startPrefect() {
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
