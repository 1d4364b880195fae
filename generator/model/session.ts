// A session credential of the manifest, and the mistakes that it can hold.
import type { SessionCredential } from '../../runtime/core/declarations.js';
import { isRecord } from '../../runtime/core/json.js';
import type { AuthEntry } from '../manifest/format.js';

/** These say who logs in. Any other variable of a login is taken for a secret. */
const IDENTITY =
  /user|usuario|utilisateur|benutzer|login|mail|name$|account|company|empresa|tenant|domain|realm|database|(?:^|_)db$|lang/i;
const SECRET = /pass|pw|secret|key|token|pin|clave|contrase|senha|kennwort|code/i;

function listValues(given: unknown, path: string[]): SessionCredential['values'] {
  if (!isRecord(given)) return [{ path, fixed: { value: given } }];
  if (path.length > 0 && typeof given.variable === 'string') {
    const { variable } = given;
    const names = [path.at(-1) ?? '', variable];
    const isIdentity =
      names.some((name) => IDENTITY.test(name)) && !names.some((name) => SECRET.test(name));
    const isSecret = given.secret ?? !isIdentity;
    return [{ path, fixed: isSecret ? { variable } : { variable, secret: false } }];
  }
  if (path.length > 0 && Object.keys(given).length === 0) return [{ path, fixed: { value: {} } }];
  if (path.length > 0 && Object.keys(given).join() === 'value')
    return [{ path, fixed: { value: given.value } }];
  return Object.entries(given).flatMap(([key, value]) => listValues(value, [...path, key]));
}

export function readSession(entry: AuthEntry): Omit<SessionCredential, 'variable'> {
  const { endpoint = '', form, json, token, name, csrf, expiredWhen } = entry;
  const [method = '', path = ''] = endpoint.split(/ +/);
  return {
    type: 'session',
    method: method.toUpperCase(),
    path,
    encoding: json ? 'json' : 'form',
    values: listValues(json ?? form ?? {}, []),
    ...(token && { token }),
    ...(name && { in: entry.in ?? 'header', name }),
    ...(csrf && { csrf }),
    ...(expiredWhen && { expiredWhen }),
  };
}

export function faultInSession(
  entry: AuthEntry,
  { values }: SessionCredential,
): string | undefined {
  const { endpoint, form, json, token, name, csrf } = entry;
  if (!endpoint) return 'A session needs "endpoint", such as POST /login.';
  if (form && json) return 'A login has either "form" or "json". Remove one.';
  if (!values.some(({ fixed }) => 'variable' in fixed))
    return 'A session needs "form" or "json", with the password as {variable: NAME}.';
  if (!token && (name || entry.in || entry.prefix))
    return '"in", "name" and "prefix" say how a token is sent, so they need "token".';
  if (entry.in && !name) return `The token needs "name": the ${entry.in} field that carries it.`;
  if (entry.in === 'path') return "A session's token cannot be sent in the path.";
  if (csrf && !csrf.header && !csrf.field)
    return '"csrf" needs "header" or "field", which says where the token is sent.';
  return undefined;
}
