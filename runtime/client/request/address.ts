// Where an API's requests go, and whether credentials may go there too.
import type { Environment } from '../../core/call.js';
import type { Api } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { httpUrl, isLoopback, withoutEndSlash } from '../../core/http-syntax.js';

export interface Address {
  origin: string;
  /** With no slash at the end. */
  basePath: string;
  query: string;
  /** The user chose it, or it is loopback. */
  trusted: boolean;
}

function toAddress({ origin, pathname, search }: URL, trusted: boolean): Address {
  return { origin, basePath: withoutEndSlash(pathname), query: search.slice(1), trusted };
}

/** The value is not repeated in an error, since a mistyped one may hold a password. */
function parseChosen(text: string, source: string): Address {
  const fail = (why: string): never => {
    throw new CapsmithError('misconfigured', `${source} ${why}`);
  };
  const url =
    httpUrl(text) ??
    fail('is not an http or https address. Write it like https://api.example.com/v1.');
  if (/\{.*\}|<.*>/.test(text))
    fail('still holds a placeholder in braces or angle brackets. Put its value there.');
  if (url.username || url.password)
    fail("holds a user name or password. Remove it, and use the credential's own variable.");
  return toAddress(url, true);
}

function listServers({ servers = [] }: Api, own?: string): string {
  const all = [...new Set(own ? [own, ...servers] : servers)];
  return all.length > 0 ? ` The document's servers: ${all.join(', ')}` : '';
}

/** `server` is the operation's own. */
export function findAddress(api: Api, env: Environment, server?: string): Address {
  const named = withoutEndSlash(server ?? api.servers?.[0] ?? '');
  const mapped = Object.entries(api.serverMap ?? {}).find(
    ([from]) => withoutEndSlash(from) === named,
  )?.[1];
  if (mapped) return parseChosen(mapped, `The manifest's address for ${named}`);
  const variable = env[api.baseUrlVariable]?.trim();
  if (variable) return parseChosen(variable, api.baseUrlVariable);
  if (api.baseUrl) return parseChosen(api.baseUrl, "The manifest's baseUrl");

  const first = api.servers?.find((each) => !each.includes('{') && httpUrl(each));
  const url = server?.includes('{') ? undefined : httpUrl(server ?? first, first);
  if (url) return toAddress(url, isLoopback(url.hostname));
  throw new CapsmithError(
    'misconfigured',
    `The API has no usable address. Set ${api.baseUrlVariable} to its address, with its base path.${listServers(api, server)}`,
  );
}

/** A document's first server may be a public demo. */
export function createUntrustedError(
  api: Api,
  { origin }: Address,
  variables: string[],
  server?: string,
): CapsmithError {
  return new CapsmithError(
    'misconfigured',
    `Nothing was sent: ${[...new Set(variables)].join(' and ')} would go to ${origin}, which only the document names. ` +
      `Set ${api.baseUrlVariable} to the address that you mean.${listServers(api, server)}`,
  );
}
