// Which credentials a sign-in stands for, and the name under which it is stored.
import { findMainVariable } from '../../runtime/client/index.js';
import type { Api, Credential, OAuthCredential } from '../../runtime/core/index.js';

export const nameEntry = (api: string, address: string, person: string): string =>
  `sign-in:${api} ${address} ${person}`;

export const isForPeople = (credential: Credential): credential is OAuthCredential =>
  credential.type === 'oauth2' &&
  Boolean(
    credential.authorizationUrl ?? credential.deviceAuthorizationUrl ?? credential.discoveryUrl,
  );

/** The credentials that a sign-in to this API can stand for. There are none if it takes no token. */
export const listReplaced = (api: Api): Credential[] =>
  Object.values(api.credentials)
    .filter(({ type }) => !['session', 'aws', 'certificate'].includes(type))
    .filter((each) => each.variable === findMainVariable(api) || isForPeople(each));
