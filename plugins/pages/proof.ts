// The page on which a person shows which caller they are: with that caller's token, or by a sign-in.
import { CapsmithError, type Context } from '../../runtime/core/index.js';
import type { HttpResponse, KnownCallers } from '../../runtime/http/index.js';
import { PROOFS } from './hooks.js';
import { html, renderPage } from './layout.js';
import type { ProofQuestion, Visit } from './visit.js';

export const PROOF_PATH = '/session';

export async function renderProofPage(
  context: Context,
  visit: Visit,
  { title, intro, problem, returnTo, omits }: ProofQuestion,
): Promise<HttpResponse> {
  const proofs = context.provided(PROOFS).filter(({ prefix }) => prefix !== omits);
  const takesToken = proofs.length === 0 || context.config.MCP_BEARER_TOKEN.length > 0;
  const tokenField = html`<label>${proofs.length > 0 ? 'Or enter' : 'Enter'} the token that your MCP client sends to ${context.app.name}.
<input type="password" name="token" required autocomplete="off"></label>
<button class="main">Continue</button>`;
  const buttons = proofs.map(
    ({ label, prefix }) =>
      html`<button class="main" name="proof" value="${prefix}">${label}</button>`,
  );
  const forms = [...buttons, ...(takesToken ? [tokenField] : [])].map((controls) =>
    visit.form(PROOF_PATH, html`<p>${controls}</p>`, returnTo),
  );
  return renderPage(
    problem ? 403 : 200,
    title,
    html`<h1>${title}</h1>${intro}
${problem ? html`<p class="warning" role="alert">${problem}</p>` : html`<p>First, show who you are.</p>`}
${await Promise.all(forms)}`,
  );
}

/** Takes that page's form. */
export async function checkProof(
  context: Context,
  callers: KnownCallers,
  visit: Visit,
): Promise<HttpResponse> {
  const returnTo = await visit.readTicket();
  const token = visit.fields.get('token')?.trim();
  const chosen = visit.fields.get('proof') ?? '';
  const proof = context.provided(PROOFS).find(({ prefix }) => prefix.startsWith(chosen));
  if (proof && token === undefined) return proof.start(visit, returnTo);
  const caller = await callers.findByToken(token ?? '', visit.baseUrl).catch((error) => {
    // An issuer refuses a token by throwing. Only a fault of the server's own is worth showing.
    if (CapsmithError.from(error).httpStatus >= 500) throw error;
  });
  if (caller) return visit.startSession({ ...caller, proof: 'token' }, returnTo);
  const problem = 'That token is wrong, or has expired. Check it, and enter it again.';
  context.refuse({ surface: 'http', id: PROOF_PATH }, new CapsmithError('forbidden', problem));
  return visit.askForProof({ title: 'Show who you are', problem, returnTo });
}
