// RFC 8252: the browser brings the authorization code back to a port on this machine.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CapsmithError } from '../../../runtime/core/error.js';

export interface Callback {
  query: URLSearchParams;
  /** Shows the outcome in the browser. */
  answer(heading: string, detail: string): Promise<void>;
}

export interface Loopback {
  redirectUri: string;
  /** The first request that has this `state`. Any other is turned away, and the wait goes on. */
  callbackWith(state: string): Promise<Callback>;
  close(): void;
}

const MAX_WAIT_MINUTES = 10;
const STYLE = `:root{color-scheme:light dark}body{font:1rem/1.5 system-ui,sans-serif;max-width:34rem;
margin:18vh auto;padding:0 1.5rem}h1{font-size:1.5rem}p{white-space:pre-line;overflow-wrap:anywhere}`;

const escapeHtml = (text: string): string =>
  text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

function sendPage(response: ServerResponse, status: number, heading: string, detail: string): void {
  response.writeHead(status, {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy':
      "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    'referrer-policy': 'no-referrer',
    'cache-control': 'no-store',
    connection: 'close',
  });
  const title = escapeHtml(heading);
  response.end(`<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>${title}</title><style>${STYLE}</style><h1>${title}</h1><p>${escapeHtml(detail)}</p>`);
}

/** Where `registered` has no port, any free one is taken. */
export async function listenOnLoopback(registered = 'http://127.0.0.1/'): Promise<Loopback> {
  const url = new URL(registered);
  const server = createServer();
  server.listen(Number(url.port), url.hostname === '[::1]' ? '::1' : '127.0.0.1');
  await once(server, 'listening').catch(({ code }) => {
    throw new CapsmithError(
      'unavailable',
      `The sign-in cannot listen at ${registered} (${code}). End the program that has that port.`,
    );
  });
  const { port } = server.address() as AddressInfo;
  let timer: NodeJS.Timeout | undefined;
  const callbackWith = (state: string): Promise<Callback> =>
    new Promise((resolve, reject) => {
      const late = `Nobody signed in within ${MAX_WAIT_MINUTES} minutes.`;
      timer = setTimeout(
        () => reject(new CapsmithError('timeout', late)),
        MAX_WAIT_MINUTES * 60_000,
      );
      let isTaken = false;
      server.on('request', ({ url: target = '' }, response) => {
        const [path, search = ''] = target.split(/\?(.*)/s);
        const query = new URLSearchParams(search);
        if (isTaken || path !== url.pathname || query.get('state') !== state) {
          const detail = 'Open the address that the login command shows.';
          return sendPage(response, 400, 'This is not the sign-in that was started', detail);
        }
        isTaken = true;
        const closed = once(response, 'close');
        const answer = async (heading: string, detail: string): Promise<void> => {
          sendPage(response, 200, heading, detail);
          await closed;
        };
        resolve({ query, answer });
      });
    });
  return {
    // A provider compares the text, so only the port is added to it.
    redirectUri: url.port ? registered : registered.replace(url.host, `${url.hostname}:${port}`),
    callbackWith,
    close() {
      clearTimeout(timer);
      server.close().closeAllConnections();
    },
  };
}
