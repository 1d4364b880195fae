// The pages that a person sees. They run no script and load nothing.
import type { WebResponse } from './web.js';

/** Text that is already HTML. Whatever else goes into `html` is escaped. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Part = string | Markup | false | undefined;

const textOf = (part: Part): string =>
  part instanceof Markup
    ? part.text
    : (part || '').replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

const html = (fixed: TemplateStringsArray, ...parts: Part[]): Markup =>
  new Markup(String.raw({ raw: fixed }, ...parts.map(textOf)));

const STYLE = new Markup(`
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 34rem; margin: 8vh auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; line-height: 1.3; overflow: hidden }
dl { border: 1px solid #8886; border-radius: 8px; padding: 0 1rem 1rem; overflow: hidden }
dt { margin-top: 1rem; font-size: .8rem; text-transform: uppercase; opacity: .75 }
dd { margin: 0 }
small { display: block; opacity: .75 }
.warning { border-left: 4px solid #d97706; background: #d9770618; padding: .6rem 1rem }
input, button { font: inherit; padding: .5rem 1.2rem; border: 1px solid #888; border-radius: 6px }
input { display: block; box-sizing: border-box; width: 100%; margin: .3rem 0 1rem }
button { cursor: pointer; margin-right: .5rem }
button.main { background: #1d4ed8; border-color: #1d4ed8; color: #fff }`);

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  // There is no `form-action`, since browsers apply it to each redirect that follows a form.
  'content-security-policy':
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'",
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  // With `no-referrer` a form's Origin would be "null", which the server refuses.
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

function page(status: number, title: string, content: Markup): WebResponse {
  const { text } = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}</style>
<main>${content}</main>
</html>
`;
  return { status, headers: HEADERS, body: text };
}

export interface Asked {
  app: string;
  /** The API's host. */
  api: string;
  mayWrite: boolean;
  /** The API's own. */
  scopes: string[];
  /** Where the form goes. */
  action: string;
  ticket: string;
}

const accessTerms = ({ api, mayWrite, scopes }: Asked): Markup => html`<dt>Access</dt>
<dd>${mayWrite ? 'Read and change' : 'Read'} data at <b>${api}</b>, as you
${scopes.length > 0 && html`<small>Scopes: ${scopes.join(', ')}</small>`}</dd>`;

const form = ({ action, ticket }: Asked, controls: Markup): Markup =>
  html`<form method="post" action="${action}">
<input type="hidden" name="ticket" value="${ticket}">
${controls}
</form>`;

export function consentPage(
  asked: Asked,
  client: { name: string; publisher?: string; redirectUri: string; isOnThisComputer: boolean },
): WebResponse {
  const { name, publisher, redirectUri, isOnThisComputer } = client;
  const { protocol, host } = new URL(redirectUri);
  const program = /^https?:$/.test(protocol)
    ? 'A program on your computer'
    : `The program that opens ${protocol} links`;
  const place = isOnThisComputer ? program : host;
  const warning = isOnThisComputer
    ? 'Any program on your computer can use this name. Allow it only if you have just started to sign in from it.'
    : `Allow it only if you have just started to sign in, and you trust ${place}.`;
  const buttons = html`<button class="main" name="decision" value="allow">Allow</button>
<button name="decision" value="deny">Deny</button>`;
  return page(
    200,
    `Sign in to ${asked.app}`,
    html`<h1>Allow “<bdi>${name}</bdi>” to use ${asked.app} as you?</h1>
<dl>
<dt>Client</dt>
<dd><b><bdi>${name}</bdi></b>
<small>${publisher ? html`Described by <b>${publisher}</b>` : 'It chose this name itself, and nobody has checked it.'}</small></dd>
<dt>Access is sent to</dt>
<dd><b>${place}</b><small>${redirectUri}</small></dd>
${accessTerms(asked)}
</dl>
<p class="warning">${warning}</p>
<p>If you allow it, you sign in at ${asked.api} next.</p>
${form(asked, buttons)}`,
  );
}

/**
 * `proof` is how the person shows that the link is theirs. `caller` is who they have shown to be.
 */
export function connectPage(
  asked: Asked,
  proof: 'token' | 'issuer' | { caller: string },
): WebResponse {
  const first = {
    token: html`<label>First, show that this link is yours. Enter the token that your MCP client sends to ${asked.app}.
<input type="password" name="token" required autocomplete="off"></label>
<p class="warning">Enter only your own token. Whoever holds it will act with your account.</p>`,
    issuer: html`<p>First you sign in as you do for ${asked.app}, to show that this link is yours.</p>`,
  };
  const step =
    typeof proof === 'string' ? first[proof] : html`<p>You are <b>${proof.caller}</b> here.</p>`;
  return page(
    200,
    `Connect your account to ${asked.app}`,
    html`<h1>Connect your account at ${asked.api} to ${asked.app}</h1>
<dl>${accessTerms(asked)}</dl>
${form(asked, html`${step}<button class="main">Continue</button>`)}`,
  );
}

/** `back` leads to the client, and tells it that the sign-in failed. */
export function messagePage(status: number, title: string, text: string, back?: URL): WebResponse {
  const link = back && html`<p><a href="${back.href}">Return to the client</a></p>`;
  return page(status, title, html`<h1>${title}</h1><p>${text}</p>${link}`);
}
