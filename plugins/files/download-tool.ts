// The tool that fetches an address which the API gave, such as that of an attachment.

import {
  findAddress,
  getApiClient,
  guardMethod,
  LINKED_URL,
  readEssence,
} from '../../runtime/client/index.js';
import {
  type BuiltIn,
  type Call,
  CapsmithError,
  type Context,
  type Dispatch,
  type Result,
} from '../../runtime/core/index.js';
import { declareBuiltIn, type ListedTool } from '../../runtime/mcp/index.js';
import { findRoutes, mayRun, splitTarget } from '../routes/index.js';
import type { ReturnedAddresses } from './addresses.js';

export const DOWNLOAD_TOOL: ListedTool = {
  name: 'catalog_file_download',
  description:
    "Saves the file at an address that an earlier result gave, such as a download_url. It must be on the API's own site.",
  inputSchema: { type: 'object', properties: { url: { type: 'string' } }, required: ['url'] },
  annotations: { readOnlyHint: true },
};

const UNKNOWN_ADDRESS =
  "Only an address on the API's own site, exactly as an earlier result gave it, can be downloaded. If it came long ago, read that result again.";

function refuse(message: string): never {
  throw new CapsmithError('forbidden', `${message} Nothing was sent.`);
}

/** Data and pages have capabilities of their own, whose rules this tool must not get around. */
function assertFile(result: Result): Result {
  const { isDeclared, contentType = '' } = result.download ?? {};
  const type = readEssence(contentType);
  if (isDeclared || (result.kind !== 'json' && type !== 'text/html')) return result;
  throw new CapsmithError(
    'api_error',
    result.kind === 'json'
      ? 'That address gives data, and not a file. Call the capability that reads it.'
      : 'That address gives a web page, and not a file. It may ask for a sign-in that the app does not have.',
  );
}

/** The tool as it runs for one call. The address decides whose credentials and rules apply. */
export async function declareDownload(
  context: Context,
  addresses: ReturnedAddresses,
  { arguments: given, caller }: Call,
): Promise<BuiltIn> {
  const { app, env, catalog } = context;
  const found = typeof given?.url === 'string' ? addresses.find(caller, given.url) : undefined;
  const { api = 'main', server, security } = found?.source.endpoint ?? {};
  const declared = app.apis[api];
  if (!found || !declared)
    return declareBuiltIn(DOWNLOAD_TOOL, async () => refuse(UNKNOWN_ADDRESS));
  const { url, source } = found;
  const endpoint = {
    api,
    server,
    security,
    method: 'GET',
    path: '/',
    parameters: [],
    accept: '*/*',
  };
  const target = splitTarget(url.pathname + url.search, findAddress(declared, env, server));
  const routes = await findRoutes(context, api, 'GET', target);
  const run: Dispatch = async (call) => {
    const query = url.search.slice(1);
    guardMethod({ in: 'querystring', name: '', value: query, source: 'url' }, call.capability);
    for (const route of routes)
      if (!(await mayRun(context, call, route, target, [])))
        refuse('That address is not one that this tool may fetch.');
    return assertFile(await getApiClient(context).send(LINKED_URL.with(call, url.href)));
  };
  const plain = { ...declareBuiltIn(DOWNLOAD_TOOL, run).capability, endpoint };
  const offered = routes.length > 0 ? await catalog.onSurface('mcp') : [];
  const matching = offered.filter(({ id }) => routes.some((route) => route.id === id));
  const gatherFields = (key: 'withhold' | 'credentialFields'): string[] | undefined => {
    const fields = [source, ...matching].flatMap((each) => each[key] ?? []);
    return fields.length > 0 ? [...new Set(fields)] : undefined;
  };
  const withhold = gatherFields('withhold');
  const credentialFields = gatherFields('credentialFields');
  return { capability: { ...plain, withhold, credentialFields }, run };
}
