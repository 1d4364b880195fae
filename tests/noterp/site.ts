// A recording NotERP site on loopback, and the built app's variables for it.
import { join } from 'node:path';
import { mockApi } from '../support/api.js';
import { ROOT, runNode, scratchProject } from '../support/project.js';

export const ENTRY = join(ROOT, 'build/noterp/main.mjs');
export const GATE = '/service/servicePoliza.php/validaTokenPoliza';
export const EMPLOYEES = '/service/serviceListaEmpleados.php/listaEmpleados';
export const VALID = { json: { response: 'OK', vigente: true } };
/** Both need encoding, in a path and in JSON. */
export const TOKEN = 'site/tok+en "ñ"=?#1';
export const SUBSCRIPTION_TOKEN = 'poliza/2027 #ü&7';

// Keeps a developer's own .env out of the tests.
const ENV_FILE = join(scratchProject({ empty: '' }), 'empty');

/** `site.gate` and `site.respond` may be replaced while it runs. */
export async function startSite() {
  const site = { gate: () => VALID, respond: () => ({ json: [{ id: 1 }] }) };
  const isCheck = ({ url }) => url.startsWith(GATE);
  const api = await mockApi((request, response) =>
    (isCheck(request) ? site.gate : site.respond)(request, response),
  );
  const env = { ENV_FILE, BASE_URL: api.origin, TOKEN, SUBSCRIPTION_TOKEN };
  return Object.assign(site, {
    env,
    checks: () => api.requests.filter(isCheck),
    calls: () => api.requests.filter((request) => !isCheck(request)),
    cli: (args, more = {}) => runNode([ENTRY, ...args], { env: { ...env, ...more } }),
  });
}

/** Raw, and percent, JSON and base64 encoded. */
export const formsOf = (secret) => [
  secret,
  encodeURIComponent(secret),
  JSON.stringify(secret).slice(1, -1),
  Buffer.from(secret).toString('base64'),
];
