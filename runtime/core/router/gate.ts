// The subscription gate: no call runs without a recent valid answer.

import type { Environment, Interceptor } from '../call.js';
import type { Gate } from '../declarations.js';
import { CapsmithError } from '../error.js';
import { httpUrl, withoutEndSlash } from '../http-syntax.js';
import { isRecord } from '../json.js';

type Get = (url: string, timeoutMs: number) => Promise<{ status: number; text: string }>;

/**
 * The variable that the gate's address comes from, which is BASE_URL where the default builds on
 * it.
 */
function findAddressVariable({ urlVariable, defaultUrl = '' }: Gate, env: Environment): string {
  return (!env[urlVariable]?.trim() && /\{(\w+)\}/.exec(defaultUrl)?.[1]) || urlVariable;
}

/** Throws unless the variables that the gate needs are set. */
export function gateAddress(gate: Gate, env: Environment): string {
  const required = (name: string, advice = ''): string => {
    const value = env[name]?.trim();
    if (!value)
      throw new CapsmithError(
        'misconfigured',
        `${name} is not set, and the subscription check needs it. Set it${advice} in the environment or in .env.`,
      );
    return value;
  };

  const token = required(gate.tokenVariable);
  const checked = (text: string, name: string): URL => {
    const url = httpUrl(text);
    if (url && !url.username && !url.password) return url;
    const fault = url
      ? 'holds a user name or password, which is never sent. Set it without one'
      : 'is not an http or https address. Write it like https://api.example.com/v1';
    throw new CapsmithError('misconfigured', `${name} ${fault}.`);
  };
  const base =
    env[gate.urlVariable]?.trim() ||
    gate.defaultUrl?.replace(/\{(\w+)\}/g, (_, name: string) =>
      withoutEndSlash(required(name, `, or ${gate.urlVariable},`)),
    ) ||
    required(gate.urlVariable);
  const url = checked(base, findAddressVariable(gate, env));
  url.pathname = `${withoutEndSlash(url.pathname)}/${encodeURIComponent(token)}`;
  return url.href;
}

/**
 * Why an answer is not valid, or nothing. The answer itself is not repeated: it is about the
 * subscription, not the call.
 */
function findFault(
  { status, text }: Awaited<ReturnType<Get>>,
  expected: Gate['expect'],
): string | undefined {
  if (status < 200 || status > 299) return `the service answered with HTTP ${status}`;
  let answer: unknown;
  try {
    answer = JSON.parse(text);
  } catch {
    return "the service's answer is not JSON";
  }
  const wrong = Object.entries(expected).find(
    ([field, value]) => !isRecord(answer) || answer[field] !== value,
  );
  return wrong && `"${wrong[0]}" in the service's answer is not ${JSON.stringify(wrong[1])}`;
}

/**
 * Resolves while the subscription is valid. Only a valid answer is cached, and concurrent calls
 * share one check.
 */
export function createSubscriptionCheck(
  gate: Gate,
  env: Environment,
  get: Get,
): () => Promise<void> | undefined {
  let validUntil = Number.NEGATIVE_INFINITY;
  let running: Promise<void> | undefined;
  const check = async (): Promise<void> => {
    const fault = await get(gateAddress(gate, env), gate.timeoutMs).then(
      (answer) => findFault(answer, gate.expect),
      (error: unknown) => `the service could not be asked (${CapsmithError.from(error).message})`,
    );
    if (fault)
      throw new CapsmithError(
        'subscription_refused',
        `The subscription check blocked this call: ${fault}. Check ${gate.tokenVariable} and ${findAddressVariable(gate, env)}.`,
      );
    validUntil = performance.now() + gate.cacheSeconds * 1000;
  };
  return () => {
    if (performance.now() < validUntil) return undefined;
    running ??= check().finally(() => {
      running = undefined;
    });
    return running;
  };
}

export function enforceGate(checkSubscription: () => Promise<void> | undefined): Interceptor {
  return (next) => async (call) => {
    // A dry run sends nothing, not even this.
    if (!call.dryRun) await checkSubscription();
    return next(call);
  };
}
