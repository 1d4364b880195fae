// Whether the name of a header, a parameter or a variable says that it holds a credential.
import { wordSet, wordsOf } from './words.js';

const CREDENTIAL_WORDS = wordSet(`auth authentication authorization authorisation bearer cookie
  credential credentials hash hmac jwt licence license otp pass pat pin pw pwd session sessid sid
  sig signature ticket clave contrasena senha passwort kennwort mdp dsn`);
const CREDENTIAL_ENDING =
  /(?:key|token|secret|passw(?:or)?d|passphrase|passcode|sess(?:ion)?id)s?$/;
/** After one of these, a key or a token only names something. */
const IDENTIFYING = wordSet(`project space partition sort idempotency cache tenant org organization
  organisation page next sync continuation`);

/** It leans towards yes: an identifier that is masked is a smaller harm than a key that is not. */
export function suggestsCredential(name: string): boolean {
  const words = wordsOf(name).map((word) => word.replace(/\d+$/, ''));
  return words.some(
    (word, index) =>
      CREDENTIAL_WORDS.has(word) ||
      (CREDENTIAL_ENDING.test(word) &&
        !(/^(?:key|token)$/.test(word) && IDENTIFYING.has(words[index - 1] ?? ''))),
  );
}
