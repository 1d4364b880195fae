// The callers that show a JWT access token of MCP_OAUTH_ISSUER.
import { errors, type JWTPayload, jwtVerify } from 'jose';
import {
  ACCESS_LEVELS,
  type AuthenticatedCaller,
  CapsmithError,
  type Context,
  isSecureUrl,
} from '../../runtime/core/index.js';
import { Refusal, type WebServer, webUrl } from '../../runtime/http/index.js';
import { createKeyFinder } from './keys.js';
import { describeResource, type ProtectedResource } from './protected-resource.js';
import { getIssuerSettings, ISSUER_CALLER } from './settings.js';

const CLOCK_TOLERANCE_SECONDS = 5;

const listStrings = (claim: unknown): string[] =>
  [claim].flat().filter((each) => typeof each === 'string');

/** RFC 9068 says `scope`; Entra ID and Okta say `scp`. */
function grants({ scope, scp }: JWTPayload, wanted: string): boolean {
  const granted = listStrings([scope, scp].flat()).flatMap((claim) => claim.split(' '));
  // Entra ID is asked for api://APP/mcp.read, and grants mcp.read. The audience names the app.
  const short = scp === undefined ? wanted : wanted.replace(/^\w+:\/\/.+\//, '');
  return granted.includes(wanted) || granted.includes(short);
}

export interface IssuerTokens extends ProtectedResource {
  issuer: string;
  /** Throws the challenge for a token that it refuses. */
  identify(token: string): Promise<AuthenticatedCaller>;
}

export function acceptTokens(
  context: Context,
  { publicUrl }: WebServer,
  issuer: string,
): IssuerTokens {
  if (!isSecureUrl(webUrl('MCP_OAUTH_ISSUER', issuer, 'https://login.example.com')))
    throw new CapsmithError(
      'misconfigured',
      'MCP_OAUTH_ISSUER must be an https address, unless it is on this machine.',
    );
  if (!publicUrl)
    throw new CapsmithError(
      'misconfigured',
      'OAuth needs MCP_PUBLIC_URL: the address that clients use, such as https://tools.example.com/mcp.',
    );
  const resource = describeResource(context, issuer, publicUrl, ISSUER_CALLER);
  const findKey = createKeyFinder(issuer, (message) => context.log(message));
  const audience = getIssuerSettings(context).MCP_OAUTH_AUDIENCE ?? publicUrl.href;
  const expected = {
    issuer,
    audience,
    requiredClaims: ['exp', 'sub'],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  };

  const refuse = (error: unknown): never => {
    if (error instanceof Refusal) throw error;
    const isClaim =
      error instanceof errors.JWTClaimValidationFailed || error instanceof errors.JWTExpired;
    const cause = isClaim ? error.message : 'it is not a JWT that the issuer signed';
    const message = `The token is refused: ${cause}. Get one for ${audience} from ${issuer}.`;
    throw resource.challenge('unauthenticated', message, 'invalid_token');
  };
  const identify = async (token: string): Promise<AuthenticatedCaller> => {
    const { payload: claims } = await jwtVerify(token, findKey, expected).catch(refuse);
    const access = ACCESS_LEVELS.findLast((level) => grants(claims, resource.scopes[level]));
    if (!access) {
      const message = `The token needs the scope ${resource.listScopes().join(' or ')}.`;
      throw resource.challenge('forbidden', message, 'insufficient_scope');
    }
    const caller = {
      name: ISSUER_CALLER + claims.sub,
      access,
      groups: listStrings(claims.groups),
      issuer,
      expiresAt: (claims.exp ?? 0) * 1000,
    };
    return { caller: context.limit(caller), token };
  };
  return { ...resource, issuer, identify };
}
