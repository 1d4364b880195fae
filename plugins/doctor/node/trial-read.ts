// Tries an API's credential for `doctor`, on a read that takes no arguments and changes nothing.
import { findAddress, getApiClient } from '../../../runtime/client/index.js';
import type { Api, Capability, Context, Endpoint } from '../../../runtime/core/index.js';
import { CapsmithError, capabilityIdToCliCommand } from '../../../runtime/core/index.js';

export interface Verdict {
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

type Read = Capability & { endpoint: Endpoint };

const MAX_TRIED = 4;
const TIMEOUT_MS = 10_000;
const WEB_PAGE = /^\s*<(?:!doctype )?html/i;
const ABOUT_THE_CALLER =
  /\/(?:me|my-?self|self|whoami|current[-_]?user|user|userinfo|account|profile)\/?$/i;
/** These need rights that a good credential may lack, or are heavy, or are open to anyone. */
const UNSUITED = /admin|export|download|backup|report|log|stream|event|health|version|status|ping/i;

function isHarmless(capability: Capability, key: string, api: Api): capability is Read {
  const { endpoint, mutates, risk, input, credentialFields = [], surfaces } = capability;
  return (
    endpoint?.api === key &&
    endpoint.method === 'GET' &&
    !endpoint.server &&
    !endpoint.reply?.format &&
    (endpoint.security ?? api.security).flat().length > 0 &&
    !mutates &&
    risk === 'normal' &&
    !input.required?.length &&
    credentialFields.length === 0 &&
    (surfaces?.includes('cli') ?? true)
  );
}

const costOf = ({ endpoint: { path } }: Read): number =>
  Number(UNSUITED.test(path)) * 100 +
  Number(!ABOUT_THE_CALLER.test(path)) * 10 +
  path.split('/').length;

/** Whether a stranger gets an answer too, so that ours says nothing of the credential. */
async function isPublic(context: Context, api: Api, { endpoint }: Read): Promise<boolean> {
  const { origin, basePath } = findAddress(api, context.env);
  const { status, text } = await getApiClient(context).get(
    origin + basePath + endpoint.path,
    TIMEOUT_MS,
  );
  // An API with a failure rule refuses inside a 200, and a site answers with its login page.
  return status < 300 && !api.failure && !WEB_PAGE.test(text);
}

export async function tryCredential(
  context: Context,
  key: string,
  capabilities: Capability[],
): Promise<Verdict> {
  const api = context.app.apis[key] as Api;
  const reads = capabilities
    .filter((each) => isHarmless(each, key, api))
    .sort((one, other) => costOf(one) - costOf(other))
    .slice(0, MAX_TRIED);
  const doubts: string[] = [];
  let missing = 0;
  for (const read of reads) {
    const command = `"${capabilityIdToCliCommand(read.id)}"`;
    try {
      const result = await context.call({
        id: read.id,
        arguments: {},
        caller: context.localCaller,
        surface: 'cli',
        cautious: true,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (result.kind === 'text' && WEB_PAGE.test(result.text)) {
        missing++;
        doubts.push(`${command} gave a web page.`);
        continue;
      }
      if (!(await isPublic(context, api, read).catch(() => false)))
        return { status: 'ok', detail: `The API accepted it for ${command}.` };
      doubts.push(`${command} also answers without a credential.`);
    } catch (thrown) {
      const { code, apiStatus, message } = CapsmithError.from(thrown);
      const detail = `${command} failed: ${message}`;
      if (apiStatus === 401 || code === 'misconfigured' || code === 'unauthenticated')
        return { status: 'failed', detail };
      if (apiStatus === 404) missing++;
      doubts.push(detail);
      if (code !== 'api_error' && apiStatus === undefined) break;
    }
  }
  if (reads.length === 0)
    return { status: 'warning', detail: 'Not tried, since no read works without arguments.' };
  if (missing === reads.length)
    return {
      status: 'failed',
      detail: `Every read that was tried gave HTTP 404 or a web page. Check that ${api.baseUrlVariable} ends with the API's base path.`,
    };
  return { status: 'warning', detail: `Not proven. ${doubts[0]}` };
}
