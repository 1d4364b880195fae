// `APP doctor`: says what stands between this app and a working call. It shows no secret.
import { existsSync } from 'node:fs';
import { listStoredCredentials } from '../../../runtime/cli/index.js';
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
import { listWantedVariables, Output, prepareServer, print } from '../../../runtime/node/index.js';
import { tryCredential, type Verdict } from './trial-read.js';

type Finding = Verdict & { check: string };

const listFailed = (findings: Finding[]): string[] =>
  findings.filter(({ status }) => status === 'failed').map(({ check }) => check);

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

/** Each step runs only if those that it rests on are not among `failed`, so a fault is reported once. */
async function checkApi(
  context: Context,
  [key, api]: [string, Api],
  failed: string[],
): Promise<Finding[]> {
  if (failed.includes(api.baseUrlVariable)) return [];
  const check = (name: string, work: () => Promise<Verdict>): Promise<Finding> =>
    attempt(key === 'main' ? name : `${name} ${key}`, work);
  const found = [
    await check('API', async () => {
      // Few APIs serve anything at their base address, so any answer but a server error will do.
      const { address, status } = await getApiClient(context).probe(key);
      return status >= 500
        ? {
            status: 'warning',
            detail: `${address} is reachable, but answered with HTTP ${status}.`,
          }
        : { status: 'ok', detail: `${address} is reachable.` };
    }),
  ];
  const stored = (await listStoredCredentials(context)).find((each) => each.api === key);
  const checkSignIn = async (): Promise<Verdict> => {
    const detail = await stored?.describe();
    return { status: detail ? 'ok' : 'warning', detail: detail ?? 'Nobody is signed in.' };
  };
  if (stored) found.push(await check('sign-in', checkSignIn));
  const names = listApiVariables(api).map(({ name }) => name);
  const isBlocked =
    listFailed(found).length > 0 ||
    [...names, 'subscription'].some((name) => failed.includes(name));
  if (isBlocked || !(stored || names.some((name) => context.env[name]?.trim()))) return found;
  return [...found, await check('credential', () => tryCredential(context, key))];
}

export async function doctor(context: Context, own: OwnValues): Promise<number> {
  const { app, env, secrets } = context;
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
  const gateAddress = app.gate && !env[app.gate.urlVariable] ? app.gate.defaultUrl : '';
  if (app.gate && !listFailed(local).some((name) => gateAddress?.includes(`{${name}}`)))
    local.push(await checkGate(context, app.gate));
  const ofApis = Object.entries(app.apis).map((api) => checkApi(context, api, listFailed(local)));
  const findings = [local, ...(await Promise.all(ofApis))]
    .flat()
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
  return listFailed(findings).length > 0 ? 1 : 0;
}
