// Debian's nginx with deploy/nginx.conf, on other ports.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';
import { ROOT, scratchProject } from '../../support/project.js';
import { debianProgram } from '../programs.js';

/** Gives its origin. It stops when the test file ends. */
export async function startBalancer(own, [first, second, third]) {
  const ports = { 8080: own, 8001: first, 8002: second, 8003: third };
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
  const nginx = spawn(
    debianProgram('nginx', ['nginx-light']),
    ['-p', prefix, '-c', 'nginx.conf', '-e', 'error.log'],
    {
      stdio: 'inherit',
    },
  );
  afterAll(() => nginx.kill());
  const origin = `http://127.0.0.1:${ports[8080]}`;
  await vi.waitFor(() => fetch(`${origin}/healthz`), { timeout: 30_000 });

  return origin;
}
