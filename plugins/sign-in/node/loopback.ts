// RFC 8252: the browser brings the authorization code back to a port on this machine.

import { CapsmithError, type Context, LOCAL_CALLER } from '../../../runtime/core/index.js';
import { note } from '../../../runtime/node/index.js';
import type { Tokens } from '../../oauth/index.js';
import {
  explainFailure,
  loadBrowser,
  type PageResponse,
  renderMessage,
} from '../../pages/index.js';
import type { Provider } from '../provider.js';

const MAX_WAIT_MINUTES = 10;

interface Callback {
  query: URLSearchParams;
  show(page: PageResponse): Promise<unknown>;
}

/** `keep` stores the tokens, and gives what to tell the person. */
export async function signInByBrowser(
  { app, secrets }: Context,
  provider: Provider,
  opens: boolean,
  keep: (tokens: Tokens) => Promise<string>,
): Promise<string> {
  const { serveOnLoopback, openBrowser } = await loadBrowser();
  const { redirectUri: registered = 'http://127.0.0.1/' } = provider.client.credential;
  const address = new URL(registered);
  let waiting: { state: string | null; take(callback: Callback): void } | undefined;
  const { origin, server } = await serveOnLoopback(async ({ url, answered }) => {
    const query = url.searchParams;
    if (url.pathname !== address.pathname || query.get('state') !== waiting?.state)
      return renderMessage(
        400,
        'This is not the sign-in that was started',
        'Open the address that the login command shows.',
      );
    const { take } = waiting;
    waiting = undefined;
    return new Promise((answer) =>
      take({ query, show: async (page) => Promise.all([answer(page), answered]) }),
    );
  }, address).catch(({ code }) => {
    throw new CapsmithError(
      'unavailable',
      `The sign-in cannot listen at ${registered} (${code}). End the program that has that port.`,
    );
  });

  try {
    // A provider compares the text, so only the port is added to it.
    const { url, exchange } = await provider.startAuthorization(
      address.port ? registered : registered.replace(address.origin, origin),
    );
    note(`To sign in, open this address in a browser on this machine:\n\n  ${url.href}\n`);
    if (opens) openBrowser(url);
    const { query, show } = await new Promise<Callback>((take, reject) => {
      waiting = { state: url.searchParams.get('state'), take };
      const late = new CapsmithError(
        'timeout',
        `Nobody signed in within ${MAX_WAIT_MINUTES} minutes.`,
      );
      setTimeout(reject, MAX_WAIT_MINUTES * 60_000, late).unref();
    });
    try {
      const outcome = await keep(await provider.finishAuthorization(query, exchange, LOCAL_CALLER));
      await show(
        renderMessage(200, `${app.name} is signed in`, `${outcome}\nYou can close this tab.`),
      );
      return outcome;
    } catch (error) {
      const { title, message } = explainFailure(error, '');
      await show(
        renderMessage(
          200,
          title,
          `${secrets.mask(message)}\nTo try again, run "${app.name} login".`,
        ),
      );
      throw error;
    }
  } finally {
    server.close().closeAllConnections();
  }
}
