// Hiding an operation drops its OAuth2 scopes, which widens nothing.
import { isDeepStrictEqual } from 'node:util';
import type { Credential } from '../../runtime/core/declarations.js';

export function onlyLosesScopes(old: Credential, now: Credential): boolean {
  if (old.type !== 'oauth2' || now.type !== 'oauth2') return false;
  const { scopes: had = [], readScopes: hadRead = had, ...oldRest } = old;
  const { scopes: has = [], readScopes: hasRead = has, ...nowRest } = now;
  return (
    isDeepStrictEqual(oldRest, nowRest) &&
    has.every((scope) => had.includes(scope)) &&
    hasRead.every((scope) => hadRead.includes(scope))
  );
}
