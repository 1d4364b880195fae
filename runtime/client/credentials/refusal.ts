// What to tell someone whose credentials the API did not take.
import type { RoutedCall } from '../../core/call.js';
import type { Context } from '../../core/context.js';
import { CapsmithError } from '../../core/error.js';
import { MASK } from '../../core/secrets/secrets.js';
import { listObtainingVariables } from '../../core/secrets/variables.js';
import { CREDENTIAL_SOURCES } from '../hooks.js';
import { startsLikeJson } from '../reply/body.js';
import { addWriteOutcome, createFailure, showBody } from '../reply/failure.js';
import type { Plan } from '../request/plan.js';
import { getHeader, type Reply } from '../transport/reply.js';
import { type Candidate, writeCredential } from './credentials.js';

const MAX_CHALLENGE_LENGTH = 500;

function describeSent(chosen: Candidate): string {
  const [field] = writeCredential(chosen, MASK);
  if (!field) return `a client ${chosen.credential.type}`;
  const { in: location, name, value } = field;
  return location === 'header' ? `"${name}: ${value}"` : `"${name}=${value}" in the ${location}`;
}

function nameVariables({ credential, kind }: Candidate): string {
  const { variable, type } = credential;
  const obtaining = listObtainingVariables(credential).join(' and ');
  if (!obtaining) return type === 'basic' ? `${variable} (as user:password)` : variable;
  return kind?.isComputed ? obtaining : `${obtaining} (or ${variable})`;
}

const nameAll = (all: Candidate[]): string => [...new Set(all.map(nameVariables))].join(' and ');

function advise({ chosen, missing, alternatives, own }: Plan): string {
  const sent = [...new Set(chosen.map(({ source }) => source))].join(' and ');
  if (sent && missing.length > 0) return `The API wants ${nameAll(missing)} as well as ${sent}.`;
  const obtained = chosen.find(({ secret, kind }) => !secret && kind?.advise);
  if (sent) return own?.advice ?? obtained?.kind?.advise?.(sent) ?? `Check ${sent}.`;
  const wanted = [...new Set(alternatives.map(nameAll))].filter(Boolean).join(', or ');
  return wanted
    ? `No credential was sent. Set ${wanted}.`
    : 'No credential was sent, because none is declared for this operation.';
}

export function createRefusal(
  context: Context,
  plan: Plan,
  { caller, capability: { mutates } }: RoutedCall,
  reply: Reply,
): CapsmithError {
  const { chosen, endpoint, api } = plan;
  const challenge = getHeader(reply, 'www-authenticate');
  const signIns = context
    .provided(CREDENTIAL_SOURCES)
    .map((source) => source.howToSignIn?.({ api: endpoint.api, caller }));
  const signIn = chosen.length === 0 && signIns.find(Boolean);
  const lines = [
    chosen.length > 0 && `Sent: ${chosen.map(describeSent).join(' and ')}.`,
    // Cutting it could leave half of a secret, which would not be masked.
    challenge && challenge.length <= MAX_CHALLENGE_LENGTH && `The API asks for: ${challenge}`,
    signIn ? `${advise(plan)} ${signIn}` : advise(plan),
  ];
  const advice = lines.filter(Boolean).join('\n');
  if (reply.status >= 400) {
    const error = createFailure(reply, advice, 'The API', api.charset);
    return mutates ? addWriteOutcome(error, reply) : error;
  }
  const isNotice = reply.status < 300 && startsLikeJson(reply.body);
  const how = isNotice ? showBody(reply, api.charset) : 'It sent the call to its login page.';
  const message = `The API did not take the session. ${how}\n${advice}`;
  const error = new CapsmithError('api_error', message);
  return mutates && !isNotice ? error.afterWrite('unknown') : error;
}
