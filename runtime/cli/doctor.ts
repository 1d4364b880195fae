// `APP doctor`: says what stands between this app and a working call. It shows no variable's value.
import { CapsmithError } from '../core/error.js';
import type { Runtime } from '../runtime.js';
import { signedInApis } from '../sign-in/local.js';
import type { OwnValues } from './flags.js';
import { Output } from './output.js';
import { print } from './terminal.js';
import { type Variable, variablesOf } from './variables.js';

interface Finding {
  status: 'ok' | 'warning' | 'failed';
  check: string;
  detail: string;
}

/** An unset variable is only a warning, since many calls need no credential. The checks that do need one fail by themselves. */
function checkVariable({ env }: Runtime, { name: check, purpose, hasDefault }: Variable): Finding {
  const value = env[check]?.trim();
  if (value === `<${check}>`)
    return { status: 'failed', check, detail: `Still the placeholder. Set it to ${purpose}.` };
  if (value) return { status: 'ok', check, detail: 'Set.' };
  if (hasDefault)
    return { status: 'ok', check, detail: "Not set, so the manifest's address is used." };
  return { status: 'warning', check, detail: `Not set. It holds ${purpose}.` };
}

async function attempt(
  check: string,
  work: () => Promise<Omit<Finding, 'check'>>,
): Promise<Finding> {
  const { status, detail } = await work().catch((error) => ({
    status: 'failed' as const,
    detail: CapsmithError.from(error).message,
  }));
  return { status, check, detail };
}

function checkServer(runtime: Runtime): Promise<Finding> {
  return attempt('server', async () => {
    const { transport } = await (await import('../node/serve.js')).prepareServer(runtime, () => {});
    // This is where a package that a handler imports turns out to be missing.
    for (const { handlers } of runtime.catalog.domains.values()) await handlers?.();
    return { status: 'ok', detail: `Ready to serve over ${transport}.` };
  });
}

function checkGate(runtime: Runtime): Promise<Finding> {
  return attempt('subscription', async () => {
    await runtime.checkSubscription();
    return { status: 'ok', detail: 'Valid.' };
  });
}

function checkApi(runtime: Runtime, key: string): Promise<Finding> {
  return attempt(key === 'main' ? 'API' : `API ${key}`, async () => {
    // Few APIs serve anything at their base address, so any answer but a server error shows that one is there.
    const { address, status } = await runtime.apiClient().probe(key);
    if (status >= 500)
      return {
        status: 'warning',
        detail: `${address} is reachable, but answered with HTTP ${status}.`,
      };
    return { status: 'ok', detail: `${address} is reachable (HTTP ${status}).` };
  });
}

function checkSignIn(runtime: Runtime, key: string): Promise<Finding> {
  return attempt(key === 'main' ? 'sign-in' : `sign-in ${key}`, async () => {
    const detail = await (await import('./login/login.js')).describeSignIn(runtime, key);
    return detail
      ? { status: 'ok', detail }
      : { status: 'warning', detail: 'Nobody is signed in.' };
  });
}

export async function doctor(runtime: Runtime, own: OwnValues): Promise<number> {
  const { app, access, secrets } = runtime;
  const remote = [
    ...(await signedInApis(runtime)).map((key) => checkSignIn(runtime, key)),
    ...(app.gate ? [checkGate(runtime)] : []),
    ...Object.keys(app.apis).map((key) => checkApi(runtime, key)),
  ];
  const findings = [
    { status: 'ok', check: 'MCP_ACCESS', detail: `Callers have ${access} access.` },
    ...(await variablesOf(runtime)).map((variable) => checkVariable(runtime, variable)),
    await checkServer(runtime),
    ...(await Promise.all(remote)),
  ].map((finding) => ({ ...finding, detail: secrets.mask(finding.detail) }));
  const output = new Output(own);
  if (output.format === 'table' && own.outputFile === undefined) {
    const widest = Math.max(...findings.map(({ check }) => check.length));
    await print(
      findings
        .map(
          ({ status, check, detail }) =>
            `${status.padEnd(7)}  ${check.padEnd(widest)}  ${detail}\n`,
        )
        .join(''),
    );
  } else await output.result({ kind: 'json', text: JSON.stringify(findings) });
  return findings.some(({ status }) => status === 'failed') ? 1 : 0;
}
