// The page on which a person shows which caller they are: with that caller's token, or by a sign-in.
import { CapsmithError } from '../../runtime/core/index.js';
import type { HttpResponse } from '../../runtime/http/index.js';
import { html, type Markup, renderPage } from './layout.js';
import type { Visit } from './visit.js';

export const PROOF_PATH = '/session';

export interface ProofQuestion {
  title: string;
  intro?: Markup;
  problem?: string;
  /** The prefix of a proof that could not lead to the right caller. */
  omits?: string;
  /** Where the browser goes afterwards. By default, to the page that asked. */
  returnTo?: string;
}

export async function renderProofPage(
  visit: Visit,
  { title, intro, problem, returnTo, omits }: ProofQuestion,
): Promise<HttpResponse> {
  const { context, proof: offered } = visit.site;
  const proof = offered?.prefix === omits ? undefined : offered;
  const takesToken = !proof || context.config.MCP_BEARER_TOKEN.length > 0;
  const tokenField = html`<label>${proof ? 'Or enter' : 'Enter'} the token that your MCP client sends to ${context.app.name}.
<input type="password" name="token" required autocomplete="off"></label>
<button class="main">Continue</button>`;
  const forms = [
    proof && html`<button class="main">${proof.label}</button>`,
    takesToken && tokenField,
  ].map((controls) => controls && visit.form(PROOF_PATH, html`<p>${controls}</p>`, returnTo));
  return renderPage(
    problem ? 403 : 200,
    title,
    html`<h1>${title}</h1>${intro}
${problem ? html`<p class="warning" role="alert">${problem}</p>` : html`<p>First, show who you are.</p>`}
${await Promise.all(forms)}`,
  );
}

/** Takes that page's form. */
export async function checkProof(visit: Visit): Promise<HttpResponse> {
  const { context, callers, proof } = visit.site;
  const returnTo = await visit.readTicket();
  const token = visit.fields.get('token')?.trim();
  if (proof && token === undefined) return proof.start(visit, returnTo);
  const caller = await callers.findByToken(token ?? '', visit.baseUrl).catch((error) => {
    // An issuer refuses a token by throwing. Only a fault of the server's own is worth showing.
    if (CapsmithError.from(error).httpStatus >= 500) throw error;
  });
  if (caller) return visit.startSession(caller, returnTo);
  const problem = 'That token is wrong, or has expired. Check it, and enter it again.';
  context.refuse({ surface: 'http', id: PROOF_PATH }, new CapsmithError('forbidden', problem));
  return visit.askForProof({ title: 'Show who you are', problem, returnTo });
}
