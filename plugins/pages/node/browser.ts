// The user's own browser, and a server on this machine that shows it a page.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type PageResponse, renderMessage } from '../layout.js';

export interface LoopbackRequest {
  method: string;
  url: URL;
  fields: URLSearchParams;
  /** Resolves once the answer has been sent. */
  answered: Promise<unknown>;
}

type Answer = (request: LoopbackRequest) => Promise<PageResponse>;

const MAX_FORM_LENGTH = 32 * 1024;

const OPENERS: Record<string, string[]> = {
  darwin: ['open'],
  // `start` would pass the address through a shell.
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** BROWSER is read from the process alone, so that a project's env file cannot start a program. */
export function hasBrowser(): boolean {
  const { BROWSER, SSH_CONNECTION, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (BROWSER) return true;
  if (SSH_CONNECTION) return false;
  return process.platform in OPENERS || Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME);
}

/** A failure is not reported, since the address is printed too. */
export function openBrowser(url: URL): void {
  const { BROWSER } = process.env;
  const [program = 'xdg-open', ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(program, [...args, url.href], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

/** Where `address` has no port, any free one is taken. Anyone on this machine can reach it. */
export async function listenOnLoopback(
  address = new URL('http://127.0.0.1/'),
): Promise<{ origin: string; server: Server; serve(answer: Answer): void }> {
  const server = createServer();
  server.listen(Number(address.port), address.hostname === '[::1]' ? '::1' : '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://${address.hostname}:${(server.address() as AddressInfo).port}`;
  const serve = (answer: Answer): unknown =>
    server.on('request', async (request, response) => {
      const answered = new Promise((resolve) => response.once('close', resolve));
      const read = async (): Promise<PageResponse> => {
        let form = '';
        for await (const chunk of request.setEncoding('utf8')) {
          form += chunk;
          if (form.length > MAX_FORM_LENGTH) throw new Error('The form is too large.');
        }
        const [method = '', url] = [request.method, new URL(origin + request.url)];
        return answer({ method, url, fields: new URLSearchParams(form), answered });
      };
      const { status, headers, body } = await read().catch(({ message }) =>
        renderMessage(500, 'This did not work', message),
      );
      response.writeHead(status, { ...headers, connection: 'close' }).end(body);
    });
  return { origin, server, serve };
}
