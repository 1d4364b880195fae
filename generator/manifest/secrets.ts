// Manifests name secrets by variable and never hold them. No message here repeats what it found.
import type { ApiManifest, CapabilityManifest, FixedEntry, Report } from './format.js';

const SECRET_NAME =
  /(?:authorization|^cookie|secret|passw(?:or)?d|(?:api|access|app|auth|private|secret|subscription|licen[cs]e)key|(?<!page|next|sync|continuation)token)$/;
const SECRET_VALUE =
  /^(?:Bearer|Basic) +[\w+/=.~-]{8,}$|^eyJ[\w-]+\.[\w-]+\.|-----BEGIN [A-Z ]*PRIVATE KEY/;
/**
 * Longer than any scheme's word, such as `DeepL-Auth-Key`, and with the digits that a word lacks.
 */
const SECRET_IN_PREFIX = /(?=[\w+/-]*\d)[\w+/-]{20,}/;
/** A login's password often has a name that is too short to tell by anywhere else. */
const SHORT_PASSWORD = /^(?:pass|pwd?|clave|senha)$/i;
const ADDRESS_KEY = /Url$|^(?:openapi|source|endpoint)$/;
const NEVER = 'A manifest never holds a secret';

export const isSecretName = (name: string): boolean =>
  SECRET_NAME.test(name.toLowerCase().replace(/[^a-z]/g, ''));

function findAddressFault(address: string, key: string): string | undefined {
  const query = new URLSearchParams(/\?([^#]*)/.exec(address)?.[1]);
  const parameter = [...query].find(
    ([name, value]) => isSecretName(name) && value !== '' && !/^\{\w+\}$/.test(value),
  )?.[0];
  const found = /^\w+:\/\/[^/?#]*@/.test(address)
    ? 'a user name or password'
    : parameter && `a value for "${parameter}"`;
  const advice =
    key === 'source'
      ? 'name a variable for it in "sourceVariable"'
      : 'declare the credential under "auth"';
  return found && `This address holds ${found}. ${NEVER}: ${advice}.`;
}

function findValueFault(name: string, entry: FixedEntry, isLogin: boolean): string | undefined {
  if (typeof entry === 'object' && 'variable' in entry)
    return entry.secret === false && isSecretName(name)
      ? `"${name}" is a credential, so it must be masked. Remove "secret: false".`
      : undefined;
  const value = typeof entry === 'object' ? entry.value : entry;
  if (typeof value === 'boolean' || value === '') return undefined;
  if (typeof entry === 'string' && /\$\{\w+\}|^\$[A-Z_]{2,}$/.test(entry))
    return `"${name}" would be sent exactly as it is written. To read a variable, write {variable: NAME}.`;
  const isPassword = isLogin && value === entry && SHORT_PASSWORD.test(name);
  return isPassword || isSecretName(name) || SECRET_VALUE.test(`${value}`)
    ? `"${name}" holds a credential. ${NEVER}: write {variable: NAME}.`
    : undefined;
}

/** `settings`, at `start`, are those of an API, a rule, an operation, a credential or the gate. */
export function checkSecrets(settings: object, report: Report, start: string[] = []): void {
  const reportFault = (path: string[], fault?: string): void => {
    if (fault) report([...start, ...path], fault);
  };
  // A login's values may be nested.
  const checkValues = (values: object, path: string[], isLogin: boolean): void => {
    for (const [name, value] of Object.entries(values)) {
      if (value === null) continue;
      const isNested = typeof value === 'object' && !('variable' in value || 'value' in value);
      if (isNested) checkValues(value, [...path, name], isLogin);
      else reportFault([...path, name], findValueFault(name, value, isLogin));
    }
  };
  for (const [key, value] of Object.entries(settings)) {
    if (ADDRESS_KEY.test(key)) reportFault([key], findAddressFault(`${value}`, key));
    for (const name of key === 'servers' ? Object.keys(value) : [])
      reportFault([key, name], findAddressFault(value[name], key));
    if (key === 'prefix' && SECRET_IN_PREFIX.test(value))
      reportFault([key], `"prefix" holds a credential. ${NEVER}: keep only the text before it.`);
    const isLogin = key === 'form' || key === 'json';
    const holdsValues = isLogin || ['fixed', 'headers', 'params'].includes(key);
    if (holdsValues) checkValues(value ?? {}, [key], isLogin);
  }
}

export function checkApiSecrets(api: ApiManifest, report: Report): void {
  checkSecrets(api, report);
  for (const key of ['rules', 'operations', 'auth'] as const)
    for (const [name, settings] of Object.entries(api[key] ?? {}))
      checkSecrets(settings, report, [key, name]);
}

export function checkCapabilitySecrets(capability: CapabilityManifest, report: Report): void {
  checkSecrets(capability, report);
  for (const [name, entry] of Object.entries(capability.input ?? {})) {
    if (typeof entry === 'string' || !isSecretName(`${entry.wire ?? name}`)) continue;
    if (typeof entry.default === 'string' && entry.default)
      report(
        ['input', name, 'default'],
        `The default of "${name}" is a credential. ${NEVER}: remove it, and bind the parameter under "fixed" with {variable: NAME}.`,
      );
  }
}
