// `APP doctor`: says what stands between this app and a working call. It shows no secret.
import { existsSync } from 'node:fs';
import { listStoredCredentials } from '../../../runtime/cli/index.js';
import { findAddress, getApiClient } from '../../../runtime/client/index.js';
import type { Api, Context, Gate, Variable } from '../../../runtime/core/index.js';
import {
  CapsmithError,
  createSubscriptionCheck,
  listApiVariables,
  textOfVariable,
  wasPlaceholder,
} from '../../../runtime/core/index.js';
import type { AppVariable, OwnValues } from '../../../runtime/node/index.js';
import { listWantedVariables, Output, prepareServer, print } from '../../../runtime/node/index.js';
import { fail, pass, tryCredential, type Verdict, warn } from './trial-read.js';

type Finding = Verdict & { check: string };

const listFailed = (findings: Finding[]): string[] =>
  findings.filter(({ status }) => status === 'failed').map(({ check }) => check);

/** A check that throws has failed. */
async function attempt(check: string, work: () => Verdict | Promise<Verdict>): Promise<Finding> {
  const { status, detail } = await Promise.resolve()
    .then(work)
    .catch((error) => fail(CapsmithError.from(error).message));
  return { status, check, detail };
}

/** An unset variable is only a warning, since many calls need no credential. */
function checkVariable({ app, env }: Context, { name, purpose, hasDefault }: AppVariable): Verdict {
  const value = env[name]?.trim();
  if (!value && hasDefault) return pass("Not set, so the manifest's address is used.");
  if (value === `<${name}>` || wasPlaceholder(env, name))
    return fail(`It holds a placeholder that nothing filled in. Set it to ${purpose}.`);
  if (!value) return warn(`Not set. It holds ${purpose}.`);
  for (const api of Object.values(app.apis))
    if (api.baseUrlVariable === name) findAddress(api, env);
  return pass('Set.');
}

/** One of the runtime's variables, which is set. */
function checkSetting({ env, config }: Context, name: string, variable: Variable): Verdict {
  const text = textOfVariable(env, name, variable);
  if (variable.group === 'process') {
    if (!process.env[name]) return warn('It has no effect in a file. Set it in the shell.');
    if (variable.isPath && !existsSync(text)) return fail(`There is no file ${text}.`);
  }
  const isHidden = variable.secret || /[@?]/.test(text);
  return pass(isHidden ? 'Set.' : `Set to ${Reflect.get(config, name)}.`);
}

async function checkServer(context: Context): Promise<Verdict> {
  await prepareServer(context, () => {});
  // This is where a package that a handler imports turns out to be missing.
  for (const { handlers } of context.catalog.domains.values()) await handlers?.();
  return pass(`Ready to serve over ${context.config.TRANSPORT}.`);
}

async function checkGate(context: Context, gate: Gate): Promise<Verdict> {
  const client = getApiClient(context);
  await createSubscriptionCheck(gate, context.env, (url, ms) => client.get(url, ms))();
  return pass('Valid.');
}

/** Few APIs serve anything at their base address, so any answer but a server error will do. */
async function checkAddress(context: Context, key: string): Promise<Verdict> {
  const { address, status } = await getApiClient(context).probe(key);
  if (status >= 500) return warn(`${address} is reachable, but answered with HTTP ${status}.`);
  return pass(`${address} is reachable.`);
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
  const found = [await check('API', () => checkAddress(context, key))];
  const stored = (await listStoredCredentials(context)).find((each) => each.api === key);
  const checkSignIn = async (): Promise<Verdict> => {
    const detail = await stored?.describe();
    return detail ? pass(detail) : warn('Nobody is signed in.');
  };
  if (stored) found.push(await check('sign-in', checkSignIn));
  const names = listApiVariables(api).map(({ name }) => name);
  const isBlocked =
    listFailed(found).length > 0 ||
    [...names, 'subscription'].some((name) => failed.includes(name));
  if (isBlocked || !(stored || names.some((name) => context.env[name]?.trim()))) return found;
  return [...found, await check('credential', () => tryCredential(context, key))];
}

function alignFindings(findings: Finding[]): string {
  const widest = Math.max(...findings.map(({ check }) => check.length));
  const lines = findings.map(({ status, check, detail }) => {
    const start = `${status.padEnd('warning'.length)}  ${check.padEnd(widest)}  `;
    return start + detail.replaceAll('\n', `\n${' '.repeat(start.length)}`);
  });
  return `${lines.join('\n')}\n`;
}

export async function doctor(context: Context, own: OwnValues): Promise<number> {
  const { app, env, secrets, config } = context;
  const settings = Object.entries(context.variables).filter(
    ([name, variable]) => name !== 'MCP_ACCESS' && textOfVariable(env, name, variable),
  );
  const variables = (await listWantedVariables(context)).filter(
    ({ name, isAlternative }) => !isAlternative || env[name]?.trim() || wasPlaceholder(env, name),
  );
  const local = await Promise.all([
    attempt('MCP_ACCESS', () => pass(`Callers have ${config.MCP_ACCESS} access.`)),
    ...settings.map(([name, each]) => attempt(name, () => checkSetting(context, name, each))),
    ...variables.map((each) => attempt(each.name, () => checkVariable(context, each))),
    attempt('server', () => checkServer(context)),
  ]);
  const { gate } = app;
  const gateAddress = gate && !env[gate.urlVariable] ? gate.defaultUrl : '';
  if (gate && !listFailed(local).some((name) => gateAddress?.includes(`{${name}}`)))
    local.push(await attempt('subscription', () => checkGate(context, gate)));
  const ofApis = Object.entries(app.apis).map((api) => checkApi(context, api, listFailed(local)));
  const findings = [local, ...(await Promise.all(ofApis))]
    .flat()
    .map((finding) => ({ ...finding, detail: secrets.mask(finding.detail) }))
    .filter(
      ({ status, detail }, index, all) =>
        status !== 'failed' || all.findIndex((other) => other.detail === detail) === index,
    );
  const output = new Output(context, own);
  if (output.format === 'table' && own.outputFile === undefined)
    await print(alignFindings(findings));
  else await output.result({ kind: 'json', data: findings });
  return listFailed(findings).length > 0 ? 1 : 0;
}
