// Ties each step to the browser that took the step before it, and knows who is at that browser.
import { parseCookie, stringifySetCookie } from 'cookie';
import * as base64url from 'jose/base64url';
import {
  type Caller,
  type Context,
  findRights,
  lowerAccess,
  sha256,
} from '../../runtime/core/index.js';
import {
  findSiteUrl,
  type HttpRequest,
  type HttpResponse,
  type KnownCallers,
  type WebServer,
} from '../../runtime/http/index.js';
import { makeSecret } from './authorization-code.js';
import type { Proof } from './hooks.js';
import { html, type Markup, PageError, redirectTo } from './layout.js';
import { type ProofQuestion, renderProofPage } from './proof.js';

/** How long a person has for each step. */
const STEP_MS = 10 * 60_000;
const SESSION_MS = 15 * 60_000;

const refuseStale = (): PageError =>
  new PageError(
    {
      code: 'invalid_arguments',
      message:
        'This page has expired, was used before, or was opened in another browser, so it did nothing this time.',
    },
    'This page is out of date',
    html`<p>Open the link again, or start again from your MCP client. Allow cookies for this site.</p>`,
  );

/** What all the visits to one server share. */
export interface Website {
  context: Context;
  server: WebServer;
  callers: KnownCallers;
  proof: Proof | undefined;
}

/** A browser's request. Paths are below the base path, and may have a query. */
export class Visit {
  readonly site: Website;
  readonly request: HttpRequest;
  /** The server's address as this browser reaches it, with no slash at the end. */
  readonly baseUrl: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly body: string;
  readonly fields: URLSearchParams;
  /** The Set-Cookie header that the answer needs. */
  cookie: string | undefined;
  /** Only this browser has it. It is kept once made, so that two tabs work at once. */
  #secret: string | undefined;

  constructor(site: Website, request: HttpRequest, body: string) {
    this.site = site;
    this.request = request;
    this.baseUrl = findSiteUrl(site.server, request);
    this.path = request.path.slice(site.server.basePath.length);
    this.query = new URLSearchParams(request.query);
    this.body = body;
    this.fields = new URLSearchParams(body);
    this.#secret = this.#readCookie('form');
  }

  /** A form that works only in this browser, for ten minutes. Its POST gets `note` back. */
  async form(path: string, controls: Markup, note?: string): Promise<Markup> {
    return html`<form method="post" action="${this.baseUrl + path}">
<input type="hidden" name="ticket" value="${await this.makeTicket(path, note)}">
${controls}
</form>`;
  }

  /** The same guard for a link. */
  async makeTicket(path: string, note = ''): Promise<string> {
    this.#secret ??= makeSecret();
    this.#setCookie('form', this.#secret);
    const parts = [`${Date.now() + STEP_MS}`, base64url.encode(note)];
    return [...parts, await this.#bind(path.split('?')[0] ?? '', ...parts)].join('.');
  }

  /** Gives the note of the request's ticket, or throws. The browser's own user can forge it. */
  async readTicket(): Promise<string> {
    const ticket = this.fields.get('ticket') ?? this.query.get('ticket') ?? '';
    const [endsAt = '', note = '', hash] = ticket.split('.');
    const isOurs = this.#secret && hash === (await this.#bind(this.path, endsAt, note));
    if (!isOurs || !(Date.now() < Number(endsAt))) throw refuseStale();
    return new TextDecoder().decode(base64url.decode(note));
  }

  /** The caller that this browser has shown to be. */
  async findPerson(): Promise<Caller | undefined> {
    const { context, callers } = this.site;
    const vouched = await callers.findByRequest(this.request.toRequest());
    if (vouched) return vouched;
    const session = this.#readCookie('session');
    const text =
      session && (await (await context.secretStore()).get(await this.#nameSession(session)));
    if (!text) return undefined;
    const person: Caller = JSON.parse(text);
    const rights = await findRights(context, person);
    if (typeof rights === 'string') return rights === 'unknown' ? person : undefined;
    return { ...person, ...rights, access: lowerAccess(person.access, rights.access) };
  }

  /** The page on which a person shows who they are. With a `problem`, its status is 403. */
  askForProof(question: ProofQuestion): Promise<HttpResponse> {
    const returnTo = this.path + (this.request.query && `?${this.query}`);
    return renderProofPage(this, { returnTo, ...question });
  }

  async startSession({ credentials, ...person }: Caller, returnTo: string): Promise<HttpResponse> {
    // A new secret, so that one which was planted in the browser beforehand is worth nothing.
    const session = makeSecret();
    await this.#keep(await this.#nameSession(session), person, SESSION_MS);
    this.#setCookie('session', session);
    return redirectTo(new URL(this.baseUrl + returnTo.replace(/^\/?/, '/')));
  }

  /** Sends the browser to a provider, and keeps `content` secretly until it comes back. */
  async leaveFor(url: URL, content: object): Promise<HttpResponse> {
    const query = url.searchParams;
    await this.#keep(await this.#nameTrip(`${query.get('redirect_uri')}`, query), content, STEP_MS);
    return redirectTo(url);
  }

  /** Gives that content once, and only in the browser that left. */
  async comeBack<Content>(): Promise<Content> {
    if (!this.#secret) throw refuseStale();
    const store = await this.site.context.secretStore();
    const key = await this.#nameTrip(this.baseUrl + this.path, this.query);
    const text = await store.get(key);
    if (!text || !(await store.delete(key))) throw refuseStale();
    return JSON.parse(text);
  }

  async #keep(key: string, value: object, ttlMs: number): Promise<void> {
    await (await this.site.context.secretStore()).set(key, JSON.stringify(value), { ttlMs });
  }

  /** A hash that no other browser can make. */
  #bind(...parts: string[]): Promise<string> {
    return sha256(JSON.stringify([this.#secret, ...parts]));
  }

  async #nameTrip(callback: string, query: URLSearchParams): Promise<string> {
    return `trip:v2:${await this.#bind(callback, query.get('state') ?? '')}`;
  }

  async #nameSession(session: string): Promise<string> {
    return `session:v1:${await sha256(`${this.baseUrl} ${session}`)}`;
  }

  /** The prefix keeps a neighbouring subdomain from setting it, and needs https. */
  #nameCookie(name: string): string {
    return `${this.baseUrl.startsWith('https:') ? '__Host-' : ''}mcp-${name}`;
  }

  #readCookie(name: string): string | undefined {
    return parseCookie(this.request.header('cookie') ?? '')[this.#nameCookie(name)] || undefined;
  }

  #setCookie(name: string, value: string): void {
    this.cookie = stringifySetCookie(this.#nameCookie(name), value, {
      path: '/',
      httpOnly: true,
      sameSite: 'lax',
      secure: this.baseUrl.startsWith('https:'),
    });
  }
}
