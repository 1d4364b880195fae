// What to tell someone whose credentials the API did not take.
import { MASK } from '../../core/secrets/secrets.js';
import { getHeader, type Reply } from '../transport/reply.js';
import { type Choice, type Chosen, writeCredential } from './credentials.js';

const MAX_CHALLENGE_LENGTH = 500;

function describeSent(chosen: Chosen): string {
  const [field] = writeCredential(chosen, MASK);
  if (!field) return `a client ${chosen.credential.type}`;
  const { in: location, name, value } = field;
  return location === 'header' ? `"${name}: ${value}"` : `"${name}=${value}" in the ${location}`;
}

/** `signIn` says how this caller can sign in, if they can. */
export function describeRefusal({ chosen, advise }: Choice, reply: Reply, signIn?: string): string {
  const challenge = getHeader(reply, 'www-authenticate');
  const lines = [
    chosen.length > 0 && `Sent: ${chosen.map(describeSent).join(' and ')}.`,
    // Cutting it could leave half of a secret, which would not be masked.
    challenge && challenge.length <= MAX_CHALLENGE_LENGTH && `The API asks for: ${challenge}`,
    chosen.length === 0 && signIn ? `${advise()} ${signIn}` : advise(),
  ];
  return lines.filter(Boolean).join('\n');
}
