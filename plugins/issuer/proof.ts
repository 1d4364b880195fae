// A person shows who they are by getting a token of the issuer, as their MCP client does.
import { CapsmithError } from '../../runtime/core/index.js';
import type { HttpResponse } from '../../runtime/http/index.js';
import {
  type CodeExchange,
  explainFailure,
  readCode,
  startAuthorization,
  type Visit,
} from '../pages/index.js';
import { fetchMetadata, TIMEOUT_MS } from './keys.js';
import { getIssuerSettings } from './settings.js';
import type { IssuerTokens } from './tokens.js';

export const CALLBACK_PATH = '/oauth/identify';

interface Trip {
  exchange: CodeExchange;
  tokenUrl: string;
  returnTo: string;
}

function reportSilence({ message }: Error): never {
  throw new CapsmithError('api_unreachable', `The issuer cannot be used just now: ${message}`);
}

/** Every issuer must take Basic, yet many know a client only by the two form fields. */
async function redeem(visit: Visit, { exchange, tokenUrl }: Trip): Promise<string> {
  const { MCP_OAUTH_CLIENT_ID: id = '', MCP_OAUTH_CLIENT_SECRET: secret } = getIssuerSettings(
    visit.context,
  );
  const form = { grant_type: 'authorization_code', code: readCode(visit.query), ...exchange };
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

export async function startProof(
  tokens: IssuerTokens,
  visit: Visit,
  returnTo: string,
): Promise<HttpResponse> {
  const { MCP_OAUTH_CLIENT_ID: id = '', MCP_OAUTH_AUDIENCE: audience } = getIssuerSettings(
    visit.context,
  );
  const metadata = await fetchMetadata(tokens.issuer).catch(reportSilence);
  const { url, exchange } = await startAuthorization(
    new URL(`${metadata.authorization_endpoint}`),
    {
      client_id: id,
      redirect_uri: visit.baseUrl + CALLBACK_PATH,
      scope: tokens.listScopes().join(' '),
      // A scope that is an address names its resource, and Entra ID refuses another beside it.
      ...(!tokens.scopes.read.includes('://') && { resource: tokens.url }),
      ...(audience && { audience }),
    },
  );
  const trip: Trip = { exchange, tokenUrl: `${metadata.token_endpoint}`, returnTo };
  return visit.leaveFor(url, trip);
}

export async function finishProof(tokens: IssuerTokens, visit: Visit): Promise<HttpResponse> {
  const trip = await visit.comeBack<Trip>();
  try {
    const { caller } = await tokens.identify(await redeem(visit, trip));
    return await visit.startSession(caller, trip.returnTo);
  } catch (error) {
    throw explainFailure(error, visit.baseUrl + trip.returnTo);
  }
}
