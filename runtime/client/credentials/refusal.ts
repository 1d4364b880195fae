// What to tell someone whose credentials the API did not take.
import type { RoutedCall } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import { MASK } from '../../core/secrets/secrets.js';
import { shownBody } from '../reply/reply.js';
import { headerOf, type Reply } from '../transport/exchange.js';
import { type Choice, type Chosen, credentialField } from './credentials.js';

const MAX_CHALLENGE_LENGTH = 500;

function describeSent(chosen: Chosen): string {
  const { credential } = chosen;
  if (credential.type === 'certificate') return 'a client certificate';
  if (credential.type === 'aws') return `an AWS signature for ${credential.service}`;
  if (credential.type === 'session' && !credential.token) return "the session's cookies";
  const { in: location, name, value } = credentialField(chosen, MASK);
  return location === 'header' ? `"${name}: ${value}"` : `"${name}=${value}" in the ${location}`;
}

/** For a reply that ends the session without an error status. */
export function sessionEnded(
  reply: Reply,
  { capability }: RoutedCall,
  advice: string,
  charset?: string,
): CapsmithError {
  const isRedirected = reply.status >= 300 || !/^\s*[[{]/.test(shownBody(reply, charset));
  const how = isRedirected ? 'It sent the call to its login page.' : shownBody(reply, charset);
  const error = new CapsmithError(
    'api_error',
    `The API did not take the session. ${how}\n${advice}`,
  );
  return capability.mutates && isRedirected
    ? error.afterWrite('unknown', 'Check whether the write was done.')
    : error;
}

/** `signIn` says how this caller can sign in, if they can. */
export function describeRefusal({ chosen, advice }: Choice, reply: Reply, signIn?: string): string {
  const challenge = headerOf(reply, 'www-authenticate');
  return [
    chosen.length > 0 && `Sent: ${chosen.map(describeSent).join(' and ')}.`,
    // Cutting it could leave half of a secret, which would not be masked.
    challenge && challenge.length <= MAX_CHALLENGE_LENGTH && `The API asks for: ${challenge}`,
    chosen.length === 0 && signIn ? `${advice} ${signIn}` : advice,
  ]
    .filter(Boolean)
    .join('\n');
}
