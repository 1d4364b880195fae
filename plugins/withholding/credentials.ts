// Whether a text in a reply is a credential: by its name, by what stands beside it, or by its form.

import { isRecord, type Place } from '../../runtime/core/index.js';
import { WITHHELD } from './mark.js';

/**
 * What a name says of its text. It is a credential if `sure`; unless it is an ordinary value, if
 * `likely`; if it looks random, if `possible`; and never, if `public`. A `value` is whatever its
 * object or a name beside it says.
 */
export type NameKind = 'sure' | 'likely' | 'possible' | 'value' | 'public' | 'other';

const matchAny = (words: string): string => `(?:${words.trim().split(/\s+/).join('|')})`;
const ending = (words: string): RegExp => new RegExp(`(?:^| )${words}s?$`);

const PURPOSE =
  matchAny(`api access secret private auth authentication authorization oauth session app
  application client consumer server service account admin master root webhook security recovery`);
const KEY_PURPOSE = matchAny(`signing encryption decryption licen[cs]e shared subscription routing
  integration stream streaming ingest ingestion write hmac preshared unlock unseal tls ssl ca cert
  deployment activation developer sdk primary(?=\\x20master) priv`);
const TOKEN_PURPOSE = matchAny(`refresh bearer id personal bot user jwt sas registration runner join
  login logout reset invite invitation deploy agent identity verification`);
const SECRET_WORD = matchAny(`\\w*secret \\w*pass(?:word|wd|phrase|code) pass\\x20phrase \\w*pwd psk
  contrasena senha passwort kennwort wachtwoord mot\\x20de\\x20passe jwt credentials? cookie mnemonic
  kubeconfig connection\\x20?string (?:recovery|backup)\\x20code auth(?:orization)?\\x20header
  (?:${PURPOSE}|${KEY_PURPOSE})\\x20?key (?:${PURPOSE}|${TOKEN_PURPOSE})\\x20?token`);
const ENCODING = matchAny(
  'value hash data pem base64 encoded encrypted plaintext plain string json',
);

const SURE = new RegExp(`(?:^| )${SECRET_WORD}(?:s|(?: ${ENCODING})*)$`);
const LIKELY = new RegExp(`(?:^| )${SECRET_WORD} |(?:^| )(?:pass|pw|authorization)$`);
const POSSIBLE = ending(`(?:\\w*token(?: ${ENCODING})?|auth|session(?: ?id)?|salt|otp|bearer)`);
/** These name, describe or point to a credential. */
const ABOUT_ONE = ending(
  matchAny(`id uuid sid arn name label title description type kind method mode scheme status state ref
    reference path file filename location ur[il] link endpoint domain email user username at time date
    expiry expiration expires ttl age length policy version prefix suffix hint preview last
    fingerprint scope algorithm format provider store manager source template message field utc`),
);
/** These page through a list, tell requests apart, or are meant to be seen. */
const PUBLIC = new RegExp(
  `(?:^| )${matchAny(`page paging pagination next\\w* prev previous continuation continue cursor marker
    sync scroll resume delta skip idempotency public publishable pub masked redacted csrf xsrf lock
    change version concurrency`)}(?: |$)`,
);
const VALUE = /^(?:(?:secret|string|plain|raw|current|default|real) )?(?:value|val)$|^key$/;
const NAMING_KEY = /^(?:name|key|variable|(?:variable|parameter|option|setting)_?(?:name|key))$/i;
const SECRET_FLAG = /^(?:is_?)?(?:secret|sensitive|secured?|masked)$/i;
/** Beside one of these, a bare `token` is a place in a list, a coin or a piece of text. */
const NOT_A_SIGN_IN =
  /^(?:has_?more|next.*|page_?size|total|items|results|symbol|decimals|amount|balance|chain.*|logprob)$/i;

const KNOWN_FORM = new RegExp(
  `^(?:\\s*-----BEGIN [A-Z ]*PRIVATE KEY|${matchAny(String.raw`gh[pousr]_ github_pat_ gl(?:pat|rt|dt|ptt)-
    glsa_ xox[abeprs]- xapp- [sr]k_(?:live|test)_ whsec_ sk-(?=\S*\d)(?=\S*[A-Z]) AIza ya29\. GOCSPX- hv[sbr]\.
    npm_(?=\w{36}$) pypi-AgE do[opr]_v1_ SG\.(?=\S{60}) shp(?:at|ss|ca)_ hf_(?=[A-Za-z]{34}$) lin_api_
    dckr_pat_ AGE-SECRET-KEY- (?:Bearer|Basic)\x20(?=\S*[\d=]) eyJ[\w-]+\.eyJ
    https://hooks\.slack\.com/services/`)}[\\w./+=~-]{16,}$)`,
);
const PASSWORD_IN_ADDRESS = /^([a-z][\w+.:-]{1,30}:\/\/[^\s/:@]*:)[^\s/]+(@[^\s/@]+(?:\/\S*)?)$/;
const VARIABLE = /^[A-Z][A-Z\d_]*(?==)/;
/** No credential of a known form is shorter. */
const MIN_FORM_LENGTH = 16;
const MAX_KNOWN_NAMES = 10_000;

/** Stars in place of a secret, a flag, or a variable that is still to be filled in. */
const isPlaceholder = (text: string): boolean =>
  /^(?:|[*•]+|true|false|null|none|\$[({].*[)}]|\{\{.*\}\}|\[(?:masked|withheld)\])$/i.test(text);
/** A word, a short number, a date, an address or a sentence. */
const isOrdinary = (text: string): boolean =>
  /^(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|[\d.]{1,5}|\d{4}-\d\d-\d\d.*|(?:https?:)?\/.*)$|\s\S+\s/.test(
    text,
  );
const looksRandom = (text: string): boolean =>
  /^(?!0x[\da-fA-F]{40}$)[\w.:+/=~|-]{12,}$/.test(text) &&
  /\d|(?:[a-z][A-Z].*){3}/.test(text.slice(0, 200)) &&
  !isOrdinary(text);

/** The name's words in lower case, without accents or numbers. */
export const splitName = (name: string): string =>
  name
    .normalize('NFD')
    .replace(/\p{M}|(?<!base|base6)\d/giu, '')
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[^A-Za-z\d]+/g, ' ')
    .trim()
    .toLowerCase();

function classify(name: string): NameKind {
  const phrase = splitName(name);
  if (SURE.test(phrase) && !/public|publishable|masked|redacted|page|next/.test(phrase))
    return phrase.endsWith('secrets') ? 'possible' : 'sure';
  if (PUBLIC.test(phrase)) return 'public';
  if (VALUE.test(phrase) && !/\d/.test(name)) return 'value';
  if (ABOUT_ONE.test(phrase)) return 'other';
  if (LIKELY.test(phrase)) return 'likely';
  // In a variable's name, such as STRIPE_KEY, a key is seldom an identifier.
  return POSSIBLE.test(phrase) || /^[A-Z\d_]+_KEY$/.test(name) ? 'possible' : 'other';
}

const kinds = new Map<string, NameKind>();

export function classifyName(name: string): NameKind {
  let kind = kinds.get(name);
  // A large map is keyed by numbers or UUIDs, which hold no word.
  if (kind || !/[g-z]/i.test(name)) return kind ?? 'other';
  if (kinds.size >= MAX_KNOWN_NAMES) kinds.clear();
  kind = classify(name.slice(-100));
  if (name.length <= 100) kinds.set(name, kind);
  return kind;
}

/** Whether an object of this name, such as `api_keys`, is itself a credential. */
export const isCredentialObject = (name: string): boolean =>
  ['sure', 'possible'].includes(classifyName(name));

function fits(kind: NameKind, text: string): boolean {
  if (kind === 'possible') return looksRandom(text);
  return (kind === 'sure' || (kind === 'likely' && !isOrdinary(text))) && !isPlaceholder(text);
}

/** The name that shows the text to be a credential. `top` names the reply itself. */
function findName(
  text: string,
  { holder, key = '', parent }: Place,
  top: string,
): string | undefined {
  const kind = classifyName(key);
  const owner = parent?.key ?? top;
  if (kind === 'public') return undefined;
  // A map of cookies has their names for its keys.
  if (kind === 'other')
    return owner === 'cookies' && isRecord(holder) && !('value' in holder) ? owner : undefined;
  const beside = isRecord(holder) ? holder : {};
  if (kind !== 'value') {
    const isAmbiguous =
      /^tokens?$/i.test(key) &&
      (classifyName(owner) === 'public' ||
        Object.keys(beside).some((other) => NOT_A_SIGN_IN.test(other)));
    return fits(kind, text) && !isAmbiguous ? key : undefined;
  }
  // In a pair of key and value, the key is only a name.
  if (/^key$/i.test(key))
    return isCredentialObject(owner) && !('value' in beside) && looksRandom(text) ? key : undefined;
  for (const [other, name] of Object.entries(beside)) {
    // A step of a JSON Patch names its field in `path`.
    const isName = NAMING_KEY.test(other) || (other === 'path' && 'op' in beside);
    if (typeof name === 'string' && isName && fits(classifyName(name), text)) return name;
    if (name === true && SECRET_FLAG.test(other) && fits('sure', text)) return key;
  }
  return fits(classifyName(owner), text) ? key : undefined;
}

/** For a text that is or holds a credential: what to call that, and the text without it. */
export function findCredential(
  text: string,
  place: Place,
  top: string,
): { name: string; shown: string } | undefined {
  const { key = 'the reply', holder } = place;
  const name = findName(text, place, top);
  if (name) return { name, shown: WITHHELD };
  // A container's environment is a list of these.
  const variable = Array.isArray(holder) ? VARIABLE.exec(text)?.[0] : undefined;
  if (variable) {
    const value = text.slice(variable.length + 1);
    if (fits(classifyName(variable), value) || PASSWORD_IN_ADDRESS.test(value))
      return { name: variable, shown: `${variable}=${WITHHELD}` };
  }
  if (text.length < MIN_FORM_LENGTH) return undefined;
  if (text.includes('@') && PASSWORD_IN_ADDRESS.test(text))
    return { name: key, shown: text.replace(PASSWORD_IN_ADDRESS, `$1${WITHHELD}$2`) };
  // A cursor may be a JWT.
  const isKnown = KNOWN_FORM.test(text) && classifyName(key) !== 'public';
  return isKnown ? { name: key, shown: WITHHELD } : undefined;
}
