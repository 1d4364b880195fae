// `APP doctor`: says what stands between this app and a working call. It shows no secret.
import { existsSync } from 'node:fs';
import { listStoredCredentials, type StoredCredential } from '../../../runtime/cli/index.js';
import { findAddress, getApiClient } from '../../../runtime/client/index.js';
import type { Api, Context, Gate } from '../../../runtime/core/index.js';
import {
  CapsmithError,
  createSubscriptionCheck,
  listApiVariables,
  textOfVariable,
  wasPlaceholder,
} from '../../../runtime/core/index.js';
import type { AppVariable, OwnValues } from '../../../runtime/node/index.js';
import {
  allCapabilities,
  listWantedVariables,
  Output,
  prepareServer,
  print,
} from '../../../runtime/node/index.js';
import { tryCredential, type Verdict } from './trial-read.js';

type Finding = Verdict & { check: string };

const nameCheck = (check: string, api: string): string =>
  api === 'main' ? check : `${check} ${api}`;

/** An unset variable is only a warning, since many calls need no credential. */
function checkVariable({ app, env }: Context, variable: AppVariable): Promise<Finding> {
  const { name, purpose, hasDefault } = variable;
  return attempt(name, async () => {
    const value = env[name]?.trim();
    if (value === `<${name}>`)
      return { status: 'failed', detail: `Still the placeholder. Set it to ${purpose}.` };
    if (!value && hasDefault)
      return { status: 'ok', detail: "Not set, so the manifest's address is used." };
    if (wasPlaceholder(env, name))
      return {
        status: 'failed',
        detail: `It holds a placeholder that nothing filled in. Set it to ${purpose}.`,
      };
    if (!value) return { status: 'warning', detail: `Not set. It holds ${purpose}.` };
    for (const api of Object.values(app.apis))
      if (api.baseUrlVariable === name) findAddress(api, env);
    return { status: 'ok', detail: 'Set.' };
  });
}

/** Of the runtime's variables, those that are set. */
function checkSettings({ env, config, variables }: Context): Promise<Finding>[] {
  return Object.entries(variables).flatMap(([name, variable]) => {
    const text = textOfVariable(env, name, variable);
    if (!text || name === 'MCP_ACCESS') return [];
    return attempt(name, async () => {
      const shown =
        variable.secret || /[@?]/.test(text) ? 'Set.' : `Set to ${Reflect.get(config, name)}.`;
      if (variable.group !== 'process') return { status: 'ok', detail: shown };
      if (!process.env[name])
        return { status: 'warning', detail: 'It has no effect in a file. Set it in the shell.' };
      return variable.isPath && !existsSync(text)
        ? { status: 'failed', detail: `There is no file ${text}.` }
        : { status: 'ok', detail: shown };
    });
  });
}

async function attempt(check: string, work: () => Promise<Verdict>): Promise<Finding> {
  const { status, detail } = await work().catch((error) => ({
    status: 'failed' as const,
    detail: CapsmithError.from(error).message,
  }));
  return { status, check, detail };
}

function checkServer(context: Context): Promise<Finding> {
  return attempt('server', async () => {
    await prepareServer(context, () => {});
    // This is where a package that a handler imports turns out to be missing.
    for (const { handlers } of context.catalog.domains.values()) await handlers?.();
    return { status: 'ok', detail: `Ready to serve over ${context.config.TRANSPORT}.` };
  });
}

function checkGate(context: Context, gate: Gate): Promise<Finding> {
  return attempt('subscription', async () => {
    await createSubscriptionCheck(gate, context.env, (url, ms) =>
      getApiClient(context).get(url, ms),
    )();
    return { status: 'ok', detail: 'Valid.' };
  });
}

function checkApi(context: Context, key: string): Promise<Finding> {
  return attempt(nameCheck('API', key), async () => {
    // Few APIs serve anything at their base address, so any answer but a server error will do.
    const { address, status } = await getApiClient(context).probe(key);
    if (status >= 500)
      return {
        status: 'warning',
        detail: `${address} is reachable, but answered with HTTP ${status}.`,
      };
    return { status: 'ok', detail: `${address} is reachable.` };
  });
}

function checkSignIn({ api, describe }: StoredCredential): Promise<Finding> {
  return attempt(nameCheck('sign-in', api), async () => {
    const detail = await describe();
    return detail
      ? { status: 'ok', detail }
      : { status: 'warning', detail: 'Nobody is signed in.' };
  });
}

/** Each step runs only if those that it rests on passed, so one fault is reported once. */
async function checkCalls(context: Context, known: Finding[]): Promise<Finding[]> {
  const { app, env } = context;
  const hasFailed = (check: string, among = known): boolean =>
    among.some((each) => each.check === check && each.status === 'failed');
  const apis = Object.entries(app.apis).filter(([, api]) => !hasFailed(api.baseUrlVariable));
  const gateVariables = app.gate && (env[app.gate.urlVariable] ? '' : app.gate.defaultUrl);
  const hasGateAddress = !known.some(
    ({ check }) => hasFailed(check) && gateVariables?.includes(`{${check}}`),
  );
  const signedIn = await listStoredCredentials(context);
  const reached = await Promise.all([
    ...signedIn.map(checkSignIn),
    ...(app.gate && hasGateAddress ? [checkGate(context, app.gate)] : []),
    ...apis.map(([key]) => checkApi(context, key)),
  ]);
  const canTry = ([key, api]: [string, Api]): boolean => {
    const names = listApiVariables(api).map(({ name }) => name);
    const before = [...names, 'subscription', nameCheck('API', key), nameCheck('sign-in', key)];
    return (
      (signedIn.some((each) => each.api === key) || names.some((name) => env[name]?.trim())) &&
      !before.some((check) => hasFailed(check, [...known, ...reached]))
    );
  };
  const capabilities = await allCapabilities(context);
  const tried = apis
    .filter(canTry)
    .map(([key]) =>
      attempt(nameCheck('credential', key), () => tryCredential(context, key, capabilities)),
    );
  return [...reached, ...(await Promise.all(tried))];
}

export async function doctor(context: Context, own: OwnValues): Promise<number> {
  const { env, secrets } = context;
  const access = context.config.MCP_ACCESS;
  const variables = (await listWantedVariables(context)).filter(
    ({ name, isAlternative }) => !isAlternative || env[name]?.trim() || wasPlaceholder(env, name),
  );
  const local: Finding[] = [
    { status: 'ok', check: 'MCP_ACCESS', detail: `Callers have ${access} access.` },
    ...(await Promise.all([
      ...checkSettings(context),
      ...variables.map((variable) => checkVariable(context, variable)),
      checkServer(context),
    ])),
  ];
  const findings = [...local, ...(await checkCalls(context, local))]
    .map((finding) => ({ ...finding, detail: secrets.mask(finding.detail) }))
    .filter(
      ({ status, detail }, index, all) =>
        status !== 'failed' || all.findIndex((other) => other.detail === detail) === index,
    );
  const output = new Output(context, own);
  if (output.format === 'table' && own.outputFile === undefined) {
    const widest = Math.max(...findings.map(({ check }) => check.length));
    const indent = ' '.repeat('warning'.length + widest + 4);
    await print(
      findings
        .map(
          ({ status, check, detail }) =>
            `${status.padEnd(7)}  ${check.padEnd(widest)}  ${detail.replaceAll('\n', `\n${indent}`)}\n`,
        )
        .join(''),
    );
  } else await output.result({ kind: 'json', data: findings });
  return findings.some(({ status }) => status === 'failed') ? 1 : 0;
}
