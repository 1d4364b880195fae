// A person shows who they are by getting a token of the issuer, as their MCP client does.
import { CapsmithError } from '../../runtime/core/index.js';
import type { HttpResponse } from '../../runtime/http/index.js';
import {
  type CodeExchange,
  explainFailure,
  type Pages,
  readCode,
  startAuthorization,
  type Visit,
} from '../pages/index.js';
import { fetchMetadata, TIMEOUT_MS } from './keys.js';
import { ISSUER_CALLER, type Settings } from './settings.js';
import type { IssuerTokens } from './tokens.js';

const CALLBACK_PATH = '/oauth/identify';

interface Trip {
  exchange: CodeExchange;
  tokenUrl: string;
  returnTo: string;
}

function reportSilence({ message }: Error): never {
  throw new CapsmithError('api_unreachable', `The issuer cannot be used just now: ${message}`);
}

/** Every issuer must take Basic, yet many know a client only by the two form fields. */
async function redeem(
  code: string,
  { exchange, tokenUrl }: Trip,
  settings: Settings,
): Promise<string> {
  const { MCP_OAUTH_CLIENT_ID: id = '', MCP_OAUTH_CLIENT_SECRET: secret } = settings;
  const form = { grant_type: 'authorization_code', code, ...exchange };
  const ask = async (client: object, headers = {}): Promise<Record<string, unknown>> => {
    const response = await fetch(tokenUrl, {
      method: 'POST',
      headers: { accept: 'application/json', ...headers },
      body: new URLSearchParams({ ...form, ...client }),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(reportSilence);
    return { error: `HTTP ${response.status}`, ...Object(await response.json().catch(() => {})) };
  };
  const basic = `Basic ${btoa([id, secret ?? ''].map(encodeURIComponent).join(':'))}`;
  let reply = secret ? await ask({}, { authorization: basic }) : await ask({ client_id: id });
  if (secret && !reply.access_token) reply = await ask({ client_id: id, client_secret: secret });
  if (typeof reply.access_token === 'string') return reply.access_token;
  throw new CapsmithError(
    'api_error',
    `The issuer gave no token (${reply.error}). If this goes on, the operator should check MCP_OAUTH_CLIENT_ID and MCP_OAUTH_CLIENT_SECRET.`,
  );
}

export function createProofPages(tokens: IssuerTokens, settings: Settings): Pages {
  const { MCP_OAUTH_CLIENT_ID: id = '', MCP_OAUTH_AUDIENCE: audience } = settings;
  const start = async (visit: Visit, returnTo: string): Promise<HttpResponse> => {
    const metadata = await fetchMetadata(tokens.issuer).catch(reportSilence);
    const endpoint = new URL(`${metadata.authorization_endpoint}`);
    const { url, exchange } = await startAuthorization(endpoint, {
      client_id: id,
      redirect_uri: visit.baseUrl + CALLBACK_PATH,
      scope: tokens.listScopes().join(' '),
      // A scope that is an address names its resource, and Entra ID refuses another beside it.
      ...(!tokens.scopes.read.includes('://') && { resource: tokens.url }),
      ...(audience && { audience }),
    });
    const trip: Trip = { exchange, tokenUrl: `${metadata.token_endpoint}`, returnTo };
    return visit.leaveFor(url, trip);
  };
  const finish = async (visit: Visit): Promise<HttpResponse> => {
    const trip = await visit.comeBack<Trip>();
    try {
      const { caller } = await tokens.identify(await redeem(readCode(visit.query), trip, settings));
      return await visit.startSession(caller, trip.returnTo);
    } catch (error) {
      throw explainFailure(error, visit.baseUrl + trip.returnTo);
    }
  };
  const label = `Sign in at ${new URL(tokens.issuer).host}`;
  return { [CALLBACK_PATH]: { GET: finish, proof: { prefix: ISSUER_CALLER, label, start } } };
}
