// A real Valkey on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { condaProgram } from './programs.js';

const PASSWORD = 'p@ss/w#rd';
export const urlOf = (port: number, password = PASSWORD): string =>
  `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`;

export async function startValkey(...options: (string | number)[]) {
  const server = spawn(
    condaProgram('valkey-server'),
    ['--bind', '127.0.0.1', '--save', '', '--requirepass', PASSWORD, ...options.map(String)],
    { stdio: ['ignore', 'pipe', 'inherit'] },
  );
  const exited = once(server, 'exit');
  await new Promise<void>((resolve, reject) => {
    server.stdout.on('data', (chunk) => /Ready to accept/.test(chunk) && resolve());
    exited.then(() => reject(new Error('Valkey did not start.')));
  });
  return { server, stop: () => server.kill('SIGKILL') && exited };
}
