// The tool that fetches an address which the API gave, such as that of an attachment.

import { getApiClient } from '../../runtime/client/client.js';
import { essenceOf } from '../../runtime/client/media-type.js';
import { addressOf } from '../../runtime/client/request/address.js';
import { LINKED_URL } from '../../runtime/client/request/request.js';
import { guardMethod, isRestrictedTarget } from '../../runtime/client/request/restricted.js';
import { routeOf } from '../../runtime/client/request/segments.js';
import type { BuiltIn, Call, Dispatch } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import type { Capability, Endpoint, RestrictedRoute } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import type { Result } from '../../runtime/core/result.js';
import { declareBuiltIn } from '../../runtime/mcp/hooks.js';
import type { ReturnedAddresses } from './addresses.js';
import { DOWNLOAD_TOOL } from './tool.js';

const refusing = (message: string): BuiltIn =>
  declareBuiltIn(DOWNLOAD_TOOL, async () => {
    throw new CapsmithError('forbidden', `${message} Nothing was sent.`);
  });

/** Data and pages have capabilities of their own, whose rules this tool must not get around. */
function assertFile(result: Result): Result {
  const { isDeclared, contentType = '' } = result.download ?? {};
  const type = essenceOf(contentType);
  if (isDeclared || (result.kind !== 'json' && type !== 'text/html')) return result;
  throw new CapsmithError(
    'api_error',
    result.kind === 'json'
      ? 'That address gives data, and not a file. Call the capability that reads it.'
      : 'That address gives a web page, and not a file. It may ask for a sign-in that the app does not have.',
  );
}

/** Every GET of one API, also those in domains that this server does not offer. */
async function readsOf({ app }: Context, api: string): Promise<Capability[]> {
  const all = await Promise.all(Object.values(app.domains).map((each) => each.capabilities()));
  return all.flat().filter(({ endpoint }) => endpoint?.api === api && endpoint.method === 'GET');
}

/** The tool as it runs for one call. The address decides whose credentials and rules apply. */
export async function downloadFor(
  context: Context,
  addresses: ReturnedAddresses,
  { arguments: given, caller }: Call,
): Promise<BuiltIn> {
  const { app, env, catalog } = context;
  const found = typeof given?.url === 'string' ? addresses.find(caller, given.url) : undefined;
  const { api = 'main', server, security } = found?.source.endpoint ?? {};
  const declared = app.apis[api];
  if (!found || !declared)
    return refusing(
      "Only an address on the API's own site, exactly as an earlier result gave it, can be downloaded. If it came long ago, read that result again.",
    );
  const { url, source } = found;
  const endpoint: Endpoint = {
    api,
    server,
    security,
    method: 'GET',
    path: '/',
    parameters: [],
    accept: '*/*',
  };
  const run: Dispatch = async (call) => {
    const query = url.search.slice(1);
    guardMethod({ in: 'querystring', name: '', value: query, source: 'url' }, call.capability);
    return assertFile(await getApiClient(context).send(LINKED_URL.with(call, url.href)));
  };
  const plain = { ...declareBuiltIn(DOWNLOAD_TOOL, run).capability, endpoint };

  const { basePath } = addressOf(declared, env, server);
  const isBelow = url.pathname.toLowerCase().startsWith(`${basePath.toLowerCase()}/`);
  const path = isBelow ? url.pathname.slice(basePath.length) : url.pathname;
  const reaches = (routes: RestrictedRoute[]): boolean =>
    isRestrictedTarget(routes, plain, endpoint, path);
  const matching = (await readsOf(context, api)).filter(({ endpoint: other = endpoint }) =>
    reaches([{ api, method: 'GET', path: routeOf(other.path, other.parameters), surfaces: [] }]),
  );
  const offered = new Set((await catalog.onSurface('mcp')).map(({ id }) => id));
  if (
    reaches((await app.restrictedRoutes?.()) ?? []) ||
    matching.some(({ id }) => !offered.has(id))
  )
    return refusing('That address is not one that this tool may fetch.');
  const guarded = (key: 'withhold' | 'credentialFields'): string[] | undefined => {
    const fields = [source, ...matching].flatMap((each) => each[key] ?? []);
    return fields.length > 0 ? [...new Set(fields)] : undefined;
  };
  const guards = { withhold: guarded('withhold'), credentialFields: guarded('credentialFields') };
  return { capability: { ...plain, ...guards }, run };
}
