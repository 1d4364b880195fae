// Whether the name of a header, a parameter or a variable that the app sends says that it is secret.
import { classifyName, splitName } from '../../plugins/withholding/credentials.js';

/** These would hide too much of a reply, but what the app itself sends under them is its own. */
const DOUBTFUL =
  /\b(?:auth(?:entication|ori[sz]ation)?|bearer|cookie|hash|hmac|licen[cs]e|otp|pass|pat|pin|pw|session|sess(?:ion)?id|sid|sig|signature|ticket|clave|mdp|dsn|\w*(?:key|token|secret|password)s?)\b/;
/** After one of these, a key or a token only names something. */
const IDENTIFYING =
  /\b(?:project|space|partition|sort|idempotency|cache|tenant|org|organi[sz]ation|page|next|sync|continuation) (?:key|token)\b/g;

/** It leans towards yes: an identifier that is masked is a smaller harm than a key that is not. */
export const suggestsCredential = (name: string): boolean =>
  ['sure', 'likely'].includes(classifyName(name)) ||
  DOUBTFUL.test(splitName(name).replace(IDENTIFYING, ''));
