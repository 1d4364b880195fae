import type { Caller, Interceptor } from '../call.js';
import { CapsmithError } from '../error.js';
import { Secrets } from '../secrets/secrets.js';

const MAX_REMEMBERED_CALLERS = 256;

/** Nothing leaves the router unmasked, and every failure leaves it as a CapsmithError. */
export function maskSecrets(secrets: Secrets): Interceptor {
  const brought = new Map<string, Secrets>();
  const secretsOf = ({ credentials }: Caller): Secrets[] => {
    if (!credentials) return [secrets];
    const key = JSON.stringify(credentials);
    if (brought.size >= MAX_REMEMBERED_CALLERS) brought.clear();
    const own = brought.get(key) ?? new Secrets(Object.values(credentials));
    brought.set(key, own);
    return [own, secrets];
  };
  const mask = (text: string, caller: Caller): string =>
    secretsOf(caller).reduce((masked, each) => each.mask(masked), text);
  return (next) => async (call) => {
    try {
      const result = secretsOf(call.caller).reduce(
        (masked, each) => each.maskResult(masked),
        await next(call),
      );
      // A model is shown the link. The other surfaces only follow it, and need it whole.
      return result.nextUrl && call.surface === 'mcp'
        ? { ...result, nextUrl: mask(result.nextUrl, call.caller) }
        : result;
    } catch (thrown) {
      const { code, message, apiStatus } = CapsmithError.from(thrown);
      throw new CapsmithError(code, shorten(mask(message, call.caller)), apiStatus);
    }
  };
}

const MAX_MESSAGE_LENGTH = 8000;

/** Done after masking, since a cut could leave half of a secret that no longer matches. The end holds the advice. */
function shorten(message: string): string {
  if (message.length <= MAX_MESSAGE_LENGTH) return message;
  return `${message.slice(0, MAX_MESSAGE_LENGTH - 1000)} … (${message.length - MAX_MESSAGE_LENGTH} characters left out) … ${message.slice(-1000)}`;
}
