// A caller that the server already knows connects its own API account. Its link is no secret, since
// a model has seen it. The browser must prove to be that same caller before it goes to the API.
import { type Access, CapsmithError } from '../../../runtime/core/index.js';
import type { HttpResponse } from '../../../runtime/http/index.js';
import { explainFailure, html, redirectTo, renderPage, type Visit } from '../../pages/index.js';
import { SIGNED_IN_NAME } from '../settings.js';
import { CONNECT_PATH, hashAccount, makeConnectPath } from './accounts.js';
import { describeTerms, goToApi, nameCaller, type Purpose } from './api-sign-in.js';
import type { Site } from './site.js';

interface Visitor {
  access: Access;
  /** The page that sent them. */
  returnTo: string;
}

function fail({ issuer }: Site, error: CapsmithError, { returnTo }: Visitor): never {
  throw explainFailure(error, issuer + returnTo);
}

export const FOR_CONNECTION: Purpose<Visitor & { name: string; account: string }> = {
  name: 'connection',
  async finish({ accounts, issuer }, { tokens, user }, { name, account, access, returnTo }) {
    await accounts.signIns.save(account, tokens, { user, isReadOnly: access === 'read' });
    const which = user ? `the account ${JSON.stringify(user.name)}` : 'an account';
    accounts.context.log(`${name} connected ${which}.`);
    // The callback works once, so the outcome is shown at an address that can be reloaded.
    return redirectTo(issuer + returnTo);
  },
  fail,
};

/** A caller who signed in at the API shows who they are by doing so again. */
export const FOR_PROOF: Purpose<Visitor> = {
  name: 'proof',
  async finish({ accounts }, { tokens, user }, { access, returnTo }, visit) {
    if (!user) throw new CapsmithError('forbidden', 'The API does not say who you are.');
    // At some providers these tokens end the ones that the person's clients use.
    const account = await accounts.nameSignedIn(user, access);
    if (await accounts.findUsable(account)) await accounts.signIns.save(account, tokens, { user });
    return visit.startSession({ name: nameCaller(user), access }, returnTo);
  },
  fail,
};

export async function showConnection(site: Site, visit: Visit): Promise<HttpResponse> {
  const { accounts } = site;
  const { context } = accounts;
  const key = visit.query.get('for') ?? '';
  if (!/^[\da-f]{16}$/.test(key))
    throw new CapsmithError('invalid_arguments', 'This link is not whole. Copy all of it.');
  const access = visit.query.get('access') === 'read' ? 'read' : site.ceiling;
  const here = makeConnectPath(key, access);
  const title = `Connect your account at ${site.apiHost} to ${context.app.name}`;
  const terms = html`<dl>${describeTerms(site, access)}</dl>`;
  const person = await visit.findPerson();
  const account = person && accounts.nameConnected(person);
  if (!person || !account || (await hashAccount(account)) !== key) {
    const problem =
      person &&
      `You are ${person.name} here, and this link was made for another caller. Nothing was connected. Use the link that your own MCP client gives you.`;
    const caution = html`<p>Go on only as yourself. Whoever holds your token for ${context.app.name} will act with your account.</p>`;
    // The ticket says that the person has seen the terms, so they are not asked twice.
    const returnTo = `${here}&ticket=${await visit.makeTicket(CONNECT_PATH, here)}`;
    return visit.askForProof({
      title,
      intro: html`${terms}${caution}`,
      problem,
      returnTo,
      omits: SIGNED_IN_NAME,
    });
  }

  const { name } = person;
  if ((await visit.readTicket().catch(() => '')) === here)
    return goToApi(site, visit, FOR_CONNECTION, { name, account, access, returnTo: here });
  const signIn = await accounts.findUsable(account, access);
  const offer = (label: string): ReturnType<Visit['form']> =>
    visit.form(here, html`<button class="${signIn ? '' : 'main'}">${label}</button>`, here);
  if (!signIn)
    return renderPage(
      200,
      title,
      html`<h1>${title}</h1>${terms}<p>You are <b>${name}</b> here.</p>${await offer('Continue')}`,
    );
  const done = 'Your account is connected';
  return renderPage(
    200,
    done,
    html`<h1>${done}</h1>
<p>The calls of <b>${name}</b> use ${signIn.user ? html`the account <b><bdi>${signIn.user.name}</bdi></b>` : 'your account'}.
You can close this page and return to your MCP client.</p>${terms}${await offer('Connect another account')}`,
  );
}
