// Whether a field of a reply holds a credential, by its name, its owner and its description.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { memoised } from '../memo.js';
import { singular, wordSet, wordsOf } from './words.js';

/** `anywhere` means that the name alone is enough, and `here` that it needs its place too. */
export type Verdict = 'anywhere' | 'here' | undefined;

const phraseOf = memoised((name: string): string =>
  wordsOf(name)
    .map((word) => singular(word.replace(/(?<=key|token|secret|password)\d+$/, '')))
    .filter((word) => !/^\d+$/.test(word))
    .join(' '),
);

const anyOf = (words: string): string => [...wordSet(words)].join('|');
/** Joins the alternatives, each of which must be whole words. */
const wordsPattern = (...alternatives: string[]): RegExp =>
  new RegExp(`(?:^| )(?:${alternatives.join('|')})(?: |$)`);

const KEY_KINDS = anyOf(`api access secret private signing encryption auth authentication master
  license licence app application client shared subscription routing integration service account
  admin webhook stream ingestion write hmac session recovery psk preshared unlock ca cert tls ssl
  pgp gpg`);
const TOKEN_KINDS = anyOf(`access refresh auth authentication authorization oauth api bearer id
  session secret private personal bot user app client admin jwt sas security service account
  webhook registration runner join login logout reset recovery invite invitation deploy agent
  license identity verification`);
/** These say "credential" whatever else the document says. */
const PLAIN = new RegExp(
  `(?:^| )(?:${[
    `(?:${KEY_KINDS}) ?key|(?:${TOKEN_KINDS}) ?token|(?:client|app|api)?secret`,
    'pass(?:word|wd|phrase|code| phrase)|pwd|contrasena|senha|passwort',
    'psk|jwt|credentials|connection string|kubeconfig|(?:recovery|backup) code',
    'auth(?:orization)? header',
  ].join('|')})(?: (?:value|hash|data|pem|base64|plaintext|plain|string|text))?$`,
);
/** These may be credentials, or may page, sort or identify. */
const DOUBTFUL = /(?:^| )(?:token|key|pass|authorization)$|^(?:value|sha1)$/;
const NOT_SECRET_NAME = wordsPattern(
  anyOf(`page paging next prev previous continuation continue cursor sync scroll resume delta
    idempotency public publishable pub masked redacted has is use require requires csrf xsrf stop
    lock change version device`),
);
const NOT_SECRET_TEXT = new RegExp(
  [
    'paginat|(?:next|previous|following) (?:page|set|batch)|cursor|continuation|idempoten',
    '^(?:the |an? )?(?:unique )?(?:name|id|identifier|arn|path|reference|uuid) (?:of|for|to) ',
    'public key|publishable|redacted|masked|obfuscated|last (?:four|eight|[0-9]+) ',
  ].join('|'),
  'i',
);
const SECRET_TEXT = new RegExp(
  String.raw`\b(?:${[
    'secret|credentials?|bearer|jwt|password',
    '(?:api|access|private|auth[a-z]*|signing|licen[cs]e) (?:key|token)',
    '(?:to|for) authenticat[a-z]+|to authori[sz]e',
    'only (?:[a-z]+ ){0,3}(?:once|(?:on|at|upon) creation)',
  ].join('|')})\b`,
  'i',
);
const WRAPPERS = anyOf(`response result info dto detail create created request item list get model
  out read provision resource object`);
/** An object that is itself a credential, such as `ApiKey` or `access_tokens`. */
const CREDENTIAL_OWNER = new RegExp(
  `(?:^| )(?:(?:${KEY_KINDS}) ?key|token|secret|credentials?|password)(?: (?:${WRAPPERS}))*$`,
);
const SIGN_IN_OWNER = wordsPattern(
  'auth[a-z]*|oauth2?|login|session|credentials?|webhook|hook',
  'config|configuration|settings?|integration|connection',
);
const IS_THE_SECRET = /^(?:the|an?) (?:token|secret|password) (?:to|that|used|\w+ can)\b/i;
const ADDRESS =
  /^(?:(?:private|public|connection|database) )?(?:uri|dsn)$|^(?:connection|database) url$/;
const PAGE_SIBLING = /^(?:has more|next|page size|limit|is truncated|total|logprob)$/;
const NOT_SECRET_FORMAT = /^(?:date|date-time|email|uri|url)$/;

/** `describe` gives the field's format and description, or nothing if it is not free text. */
export function judgeField(
  name: string,
  owner: string,
  siblings: Record<string, JsonSchema>,
  describe: () => JsonSchema | undefined,
): Verdict {
  const phrase = phraseOf(name);
  const others = (): string[] => Object.keys(siblings).map(phraseOf);
  // An address that stands beside its own parts has the password in it.
  if (ADDRESS.test(phrase))
    return ['password', 'host'].every((part) => others().includes(part)) ? 'here' : undefined;
  const isPlain = PLAIN.test(phrase);
  const isMarked = siblings[name]?.format === 'password';
  if (!isPlain && !isMarked && !DOUBTFUL.test(phrase)) {
    const isOwned = CREDENTIAL_OWNER.test(phraseOf(owner));
    return isOwned && IS_THE_SECRET.test(describe()?.description ?? '') ? 'here' : undefined;
  }
  // A language model's tokens are counted and listed.
  if (!isPlain && !isMarked && /tokens$/i.test(name)) return undefined;
  const text = describe();
  if (!text) return undefined;
  // A name of one common word would count far beyond this place.
  const reach = isPlain || phrase.includes(' ') ? 'anywhere' : 'here';
  if (isMarked) return reach;
  const { format = '', description = '' } = text;
  const firstSentence = description.split(/\.\s|\n/, 1)[0] ?? '';
  if (NOT_SECRET_NAME.test(phrase) || NOT_SECRET_FORMAT.test(format)) return undefined;
  if (NOT_SECRET_TEXT.test(firstSentence)) return undefined;
  if (isPlain) return reach;
  // Only a public key is shown with its fingerprint.
  if (phrase === 'key' && others().includes('fingerprint')) return undefined;

  const ownerPhrase = phraseOf(owner);

  if (CREDENTIAL_OWNER.test(ownerPhrase) && !NOT_SECRET_NAME.test(ownerPhrase)) {
    // In a pair of key and value, the key is only a name.
    if (!(phrase === 'key' && others().includes('value'))) return reach;
  }
  if (/^(?:value|sha1)$/.test(phrase)) return undefined;
  if (SECRET_TEXT.test(firstSentence) && !(phrase === 'key' && others().includes('value')))
    return reach;
  if (phrase.endsWith('pass'))
    return others().some((other) => /user/.test(other)) ? reach : undefined;
  if (!phrase.endsWith('token') || others().some((other) => PAGE_SIBLING.test(other)))
    return undefined;
  const expires = others().some((other) => /^expir|^token type$/.test(other));
  return expires || SIGN_IN_OWNER.test(ownerPhrase) || description === '' ? reach : undefined;
}

/** A webhook's settings are often a free map, in which the document does not list the secret. */
export const isWebhookSettings = (name: string, owner: string): boolean =>
  /^(?:config|configuration|settings?)$/.test(phraseOf(name)) && /hook\b/.test(phraseOf(owner));
