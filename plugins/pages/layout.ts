// What every page is made of. A page runs no script, loads nothing and cannot be framed.
import { CapsmithError } from '../../runtime/core/index.js';

/** Text that is already HTML. Whatever else goes into `html` is escaped. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Part = string | number | Markup | false | undefined | readonly Part[];

export interface PageResponse {
  status: number;
  headers: Record<string, string>;
  body?: string;
}

/** A failure whose page has a title of its own, and says what to do next. */
export class PageError extends CapsmithError {
  readonly title: string;
  readonly next: Markup | undefined;

  constructor(
    { code, message }: Pick<CapsmithError, 'code' | 'message'>,
    title: string,
    next?: Markup,
  ) {
    super(code, message);
    this.title = title;
    this.next = next;
  }
}

/** These would reorder the page's own words. */
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;

function print(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (typeof part === 'object') return part.map(print).join('');
  return (part === false ? '' : `${part ?? ''}`)
    .replace(DIRECTION_MARKS, '\ufffd')
    .replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export const html = (fixed: TemplateStringsArray, ...parts: Part[]): Markup =>
  new Markup(String.raw({ raw: fixed }, ...parts.map(print)));

const STYLE = new Markup(`
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 38rem; margin: 6vh auto; padding: 0 .75rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; line-height: 1.3; overflow: hidden }
h2 { font-size: 1.1rem }
dl { border: 1px solid #8886; border-radius: 8px; padding: 0 1rem 1rem; overflow: hidden }
dt { margin-top: 1rem; font-size: .8rem; text-transform: uppercase; opacity: .75 }
dd { margin: 0 }
small { display: block; opacity: .75 }
table { border-collapse: collapse; width: 100% }
th, td { border-top: 1px solid #8886; padding: .3rem .5rem .3rem 0; text-align: start; vertical-align: top }
pre { margin: 0; white-space: pre-wrap }
pre, code { font: .9rem/1.5 ui-monospace, monospace }
summary, button { cursor: pointer }
.facts th { width: 7.5rem }
.rows { margin-top: 1rem; overflow-x: auto; overflow-wrap: break-word }
.lines { white-space: pre-line }
.warning { border-left: 4px solid #d97706; background: #d9770618; padding: .6rem 1rem }
[type=password], button { font: inherit; padding: .6rem 1.2rem; border: 1px solid #888; border-radius: 6px }
[type=password] { display: block; box-sizing: border-box; width: 100%; margin-top: .3rem }
button { margin: .5rem .5rem 0 0 }
button.main { background: #1d4ed8; border-color: #1d4ed8; color: #fff }
:focus-visible { outline: 3px solid #d97706; outline-offset: 2px }`);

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

export function renderPage(status: number, title: string, content: Markup): PageResponse {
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

/** `next` tells the person what to do now. */
export const renderMessage = (
  status: number,
  title: string,
  text: string,
  next?: Markup,
): PageResponse =>
  renderPage(status, title, html`<h1>${title}</h1><p class="lines">${text}</p>${next}`);

export const redirectTo = (url: URL | string): PageResponse => ({
  status: 303,
  headers: { location: `${url}`, 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' },
});
