// Manifests name secrets by variable and never hold them. No message here repeats what it found.
import type { Problem } from '../problems.js';
import {
  type ApiManifest,
  type CapabilityManifest,
  type FixedEntry,
  type Locate,
  within,
} from './format.js';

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

/** The path to a value, and what is wrong with it if anything is. */
type Finding = [path: string[], fault: string | undefined];

function checkAddress(address: string, key: string): string | undefined {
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

function checkValue(name: string, entry: FixedEntry, isLogin: boolean): string | undefined {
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

/** A login's values may be nested. */
function checkValues(values: object, path: string[], isLogin: boolean): Finding[] {
  return Object.entries(values).flatMap(([name, value]): Finding[] => {
    if (value === null) return [];
    return typeof value === 'object' && !('variable' in value || 'value' in value)
      ? checkValues(value, [...path, name], isLogin)
      : [[[...path, name], checkValue(name, value, isLogin)]];
  });
}

/** `settings` are those of an API, a rule, an operation, a credential or the gate. */
export function findSecrets(settings: object, locate: Locate): Problem[] {
  const findings = Object.entries(settings).flatMap(([key, value]): Finding[] => {
    if (ADDRESS_KEY.test(key)) return [[[key], checkAddress(`${value}`, key)]];
    if (key === 'servers')
      return Object.keys(value).map((name) => [[key, name], checkAddress(value[name], key)]);
    if (key === 'prefix' && SECRET_IN_PREFIX.test(value))
      return [
        [[key], `"prefix" holds a credential. ${NEVER}: keep only the text that goes before it.`],
      ];
    const isLogin = key === 'form' || key === 'json';
    const holdsValues = isLogin || ['fixed', 'headers', 'params'].includes(key);
    return holdsValues ? checkValues(value ?? {}, [key], isLogin) : [];
  });
  return findings.flatMap(([path, message]) =>
    message ? { place: locate(...path), message } : [],
  );
}

export function findSecretsInApi(api: ApiManifest, locate: Locate): Problem[] {
  const inParts = (['rules', 'operations', 'auth'] as const).flatMap((key) =>
    Object.entries(api[key] ?? {}).flatMap(([name, settings]) =>
      findSecrets(settings, within(locate, key, name)),
    ),
  );
  return [...findSecrets(api, locate), ...inParts];
}

export function findSecretsInCapability(capability: CapabilityManifest, locate: Locate): Problem[] {
  const defaults = Object.entries(capability.input ?? {}).filter(
    ([name, entry]) =>
      typeof entry === 'object' &&
      isSecretName(`${entry.wire ?? name}`) &&
      typeof entry.default === 'string' &&
      entry.default,
  );
  return [
    ...findSecrets(capability, locate),
    ...defaults.map(([name]) => ({
      place: locate('input', name, 'default'),
      message: `The default of "${name}" is a credential. ${NEVER}: remove it, and bind the parameter under "fixed" with {variable: NAME}.`,
    })),
  ];
}
