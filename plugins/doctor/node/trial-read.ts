// Tries an API's credential for `doctor`, on a read that takes no arguments and changes nothing.
import { findAddress, getApiClient, IS_WEB_PAGE } from '../../../runtime/client/index.js';
import type { Api, Capability, Context, Endpoint } from '../../../runtime/core/index.js';
import { CapsmithError, capabilityIdToCliCommand } from '../../../runtime/core/index.js';
import { allCapabilities } from '../../../runtime/node/index.js';

export interface Verdict {
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

export const pass = (detail: string): Verdict => ({ status: 'ok', detail });
export const warn = (detail: string): Verdict => ({ status: 'warning', detail });
export const fail = (detail: string): Verdict => ({ status: 'failed', detail });

type Read = Capability & { endpoint: Endpoint };

const MAX_TRIED = 4;
const TIMEOUT_MS = 10_000;
const WEB_PAGE = /^\s*<(?:!doctype )?html/i;
const ABOUT_THE_CALLER =
  /[/-](?:me|my-?self|self|whoami|current[-_]?user|user|userinfo|account)\/?$/i;
/** These load the server or never end, so they are not tried even if nothing else is left. */
const COSTLY =
  /pprof|debug|(?:cpu|heap|mem)\w*.?profil|profil(?:er|ing)|trac(?:e|ing)|dump|watch|monitor|stream|subscribe|poll|export|download|backup|snapshot|metrics/i;
/** An argument by which a read goes on for a while. */
const DURATION = /^(?:seconds|duration)$/i;
/** These need rights that a good credential may lack, or may be heavy, or are open to anyone. */
const UNSUITED = /admin|report|log|event|health|version|status|ping|well-known/i;

function isHarmless(capability: Capability, key: string): capability is Read {
  const { id, endpoint, mutates, risk, input, credentialFields = [], surfaces } = capability;
  return (
    endpoint?.api === key &&
    endpoint.method === 'GET' &&
    !endpoint.server &&
    !endpoint.reply?.format &&
    /\bjson\b(?!-seq)|xml|^\*/.test(endpoint.accept ?? '*') &&
    !COSTLY.test(`${id.slice(id.indexOf('.'))} ${endpoint.path}`) &&
    !endpoint.parameters.some(({ name }) => DURATION.test(name)) &&
    !mutates &&
    risk === 'normal' &&
    !input.required?.length &&
    credentialFields.length === 0 &&
    (surfaces?.includes('cli') ?? true)
  );
}

const rank = ({ endpoint: { path } }: Read): number =>
  Number(UNSUITED.test(path)) * 100 +
  Number(!ABOUT_THE_CALLER.test(path)) * 10 +
  path.split('/').length;

/** The status that the read gets with no credential. */
async function readAsStranger(context: Context, api: Api, { endpoint }: Read): Promise<number> {
  const { origin, basePath } = findAddress(api, context.env);
  const { status, text } = await getApiClient(context)
    .get(origin + basePath + endpoint.path, TIMEOUT_MS)
    .catch(() => ({ status: 0, text: '' }));
  // An API with a failure rule refuses inside a 200, and a site answers with its login page.
  return status < 300 && (status === 0 || api.failure || WEB_PAGE.test(text)) ? 401 : status;
}

/** What one read shows. `ignored` is a refusal just like a stranger's. */
interface Trial {
  outcome: 'accepted' | 'refused' | 'ignored' | 'missing' | 'unreachable' | 'unclear';
  detail: string;
}

async function tryRead(context: Context, api: Api, read: Read): Promise<Trial> {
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
    if (result.kind === 'text' && WEB_PAGE.test(result.text))
      return { outcome: 'missing', detail: `${command} gave a web page.` };
    return (await readAsStranger(context, api, read)) < 300
      ? { outcome: 'unclear', detail: `${command} also answers without a credential.` }
      : { outcome: 'accepted', detail: `The API accepted it for ${command}.` };
  } catch (thrown) {
    const error = CapsmithError.from(thrown);
    const { code, apiStatus, message } = error;
    const detail = `${command} failed: ${message}`;
    if (apiStatus === 401 || code === 'misconfigured' || code === 'unauthenticated')
      return { outcome: 'refused', detail };
    if (apiStatus === 404 || IS_WEB_PAGE.get(error)) return { outcome: 'missing', detail };
    if (code !== 'api_error' && apiStatus === undefined) return { outcome: 'unreachable', detail };
    const isIgnored = apiStatus === 403 && (await readAsStranger(context, api, read)) === 403;
    return { outcome: isIgnored ? 'ignored' : 'unclear', detail };
  }
}

export async function tryCredential(context: Context, key: string): Promise<Verdict> {
  const api = context.app.apis[key] as Api;
  const reads = (await allCapabilities(context))
    .filter((each) => isHarmless(each, key))
    .sort((one, other) => rank(one) - rank(other));
  const isSecured = ({ endpoint }: Read): boolean =>
    (endpoint.security ?? api.security).flat().length > 0;
  // A document may call an operation public that is not.
  const open = reads.find((read) => !isSecured(read));
  const bare = open && (await tryRead(context, api, open));
  if (bare?.outcome === 'refused') return fail(bare.detail);

  const trials: Trial[] = [];
  for (const read of reads.filter(isSecured).slice(0, MAX_TRIED)) {
    const { outcome, detail } = await tryRead(context, api, read);
    if (outcome === 'accepted') return pass(detail);
    if (outcome === 'refused') return fail(detail);
    trials.push({ outcome, detail });
    if (outcome === 'unreachable') break;
  }
  if (!trials[0]) return warn('Not tried, since no light read works without arguments.');
  if (trials.every(({ outcome }) => outcome === 'missing'))
    return fail(
      `Every read that was tried gave HTTP 404 or a web page. Check that ${api.baseUrlVariable} ends with the API's base path.`,
    );
  const ignored = trials.find(({ outcome }) => outcome === 'ignored');
  if (!ignored) return warn(`Not proven. ${trials[0].detail}`);
  return fail(
    `The API refuses it just as it refuses a call with none. Check its value and its rights, and the header and prefix under auth in app.yaml.\n${ignored.detail}`,
  );
}
