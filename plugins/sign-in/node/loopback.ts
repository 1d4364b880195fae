// RFC 8252: the browser brings the authorization code back to a port on this machine.
import { CapsmithError, type Context, LOCAL_CALLER } from '../../../runtime/core/index.js';
import { note } from '../../../runtime/node/index.js';
import type { Tokens } from '../../oauth/index.js';
import { explainFailure, loadBrowser, renderMessage } from '../../pages/index.js';
import type { Provider } from '../provider.js';

const MAX_WAIT_MINUTES = 10;

/** `keep` stores the tokens, and gives what to tell the person. */
export async function signInByBrowser(
  { app, secrets }: Context,
  provider: Provider,
  opens: boolean,
  keep: (tokens: Tokens) => Promise<string>,
): Promise<string> {
  const { listenOnLoopback, openBrowser } = await loadBrowser();
  const { redirectUri: registered = 'http://127.0.0.1/' } = provider.credential;
  const address = new URL(registered);
  const { origin, serve, server } = await listenOnLoopback(address).catch(({ code }) => {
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
    let state: string | null | undefined = url.searchParams.get('state');
    return await new Promise((resolve, reject) => {
      const late = new CapsmithError(
        'timeout',
        `Nobody signed in within ${MAX_WAIT_MINUTES} minutes.`,
      );
      const timer = setTimeout(reject, MAX_WAIT_MINUTES * 60_000, late);
      serve(async ({ url: { pathname, searchParams: query }, answered }) => {
        if (pathname !== address.pathname || query.get('state') !== state)
          return renderMessage(
            400,
            'This is not the sign-in that was started',
            'Open the address that the login command shows.',
          );
        state = undefined;
        clearTimeout(timer);
        const outcome = provider.finishAuthorization(query, exchange, LOCAL_CALLER).then(keep);
        void answered.then(() => resolve(outcome));
        try {
          return renderMessage(
            200,
            `${app.name} is signed in`,
            `${await outcome}\nYou can close this tab.`,
          );
        } catch (error) {
          const { title, message } = explainFailure(error, '');
          const advice = `To try again, run "${app.name} login".`;
          return renderMessage(200, title, `${secrets.mask(message)}\n${advice}`);
        }
      });
    });
  } finally {
    server.close().closeAllConnections();
  }
}
