// Ties each step to the browser that took the step before it, and knows who is at that browser.
import { parseCookie, stringifySetCookie } from 'cookie';
import * as base64url from 'jose/base64url';
import type { Context } from '../../runtime/core/index.js';
import { findStanding, sha256 } from '../../runtime/core/index.js';
import type { HttpRequest, HttpResponse, KnownCallers } from '../../runtime/http/index.js';
import { makeSecret } from './authorization-code.js';
import { PageError, type Person, type ProofQuestion, type Visit } from './hooks.js';
import { html, type Markup, redirectTo } from './layout.js';
import { renderProofPage } from './proof.js';

/** How long a person has for each step. */
const STEP_MS = 10 * 60_000;
const SESSION_MS = 15 * 60_000;

export interface Arrival {
  request: HttpRequest;
  baseUrl: string;
  /** Below the base path. */
  path: string;
  parameter: string;
  body: string;
}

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

export class BrowserVisit implements Visit {
  readonly baseUrl: string;
  readonly parameter: string;
  readonly query: URLSearchParams;
  readonly body: string;
  readonly fields: URLSearchParams;
  /** The Set-Cookie header that the answer needs. */
  cookie: string | undefined;
  readonly #context: Context;
  readonly #callers: KnownCallers;
  readonly #request: HttpRequest;
  readonly #path: string;
  /** Only this browser has it. It is kept once made, so that two tabs work at once. */
  #secret: string | undefined;

  constructor(context: Context, callers: KnownCallers, arrival: Arrival) {
    this.#context = context;
    this.#callers = callers;
    this.#request = arrival.request;
    this.#path = arrival.path;
    this.baseUrl = arrival.baseUrl;
    this.parameter = arrival.parameter;
    this.query = new URLSearchParams(arrival.request.query);
    this.body = arrival.body;
    this.fields = new URLSearchParams(arrival.body);
    this.#secret = this.#readCookie('form');
  }

  header(name: string): string | undefined {
    return this.#request.header(name);
  }

  async form(path: string, controls: Markup, note?: string): Promise<Markup> {
    return html`<form method="post" action="${this.baseUrl + path}">
<input type="hidden" name="ticket" value="${await this.makeTicket(path, note)}">
${controls}
</form>`;
  }

  async makeTicket(path: string, note = ''): Promise<string> {
    this.#secret ??= makeSecret();
    this.#setCookie('form', this.#secret);
    const parts = [`${Date.now() + STEP_MS}`, base64url.encode(note)];
    return [...parts, await this.#bind(path.split('?')[0] ?? '', ...parts)].join('.');
  }

  async readTicket(): Promise<string> {
    const ticket = this.fields.get('ticket') ?? this.query.get('ticket') ?? '';
    const [endsAt = '', note = '', hash] = ticket.split('.');
    const isOurs = this.#secret && hash === (await this.#bind(this.#path, endsAt, note));
    if (!isOurs || !(Date.now() < Number(endsAt))) throw refuseStale();
    return new TextDecoder().decode(base64url.decode(note));
  }

  async findPerson(): Promise<Person | undefined> {
    const vouched = await this.#callers.findByRequest(this.#request.toRequest());
    if (vouched) return { ...vouched, proof: 'authenticate' };
    const session = this.#readCookie('session');
    if (!session) return undefined;
    const text = await (await this.#context.secretStore()).get(await this.#sessionKey(session));
    if (!text) return undefined;
    const person: Person = JSON.parse(text);
    const standing = await findStanding(this.#context, person);
    if (standing === 'revoked') return undefined;
    return standing === 'unknown'
      ? person
      : { ...person, groups: standing.groups ?? person.groups };
  }

  askForProof(question: ProofQuestion): Promise<HttpResponse> {
    const here = this.#path + (this.#request.query && `?${this.query}`);
    return renderProofPage(this.#context, this, { returnTo: here, ...question });
  }

  async startSession({ credentials, ...person }: Person, returnTo: string): Promise<HttpResponse> {
    // A new secret, so that one which was planted in the browser beforehand is worth nothing.
    const session = makeSecret();
    const store = await this.#context.secretStore();
    await store.set(await this.#sessionKey(session), JSON.stringify(person), { ttlMs: SESSION_MS });
    this.#setCookie('session', session);
    return redirectTo(new URL(this.baseUrl + returnTo.replace(/^\/?/, '/')));
  }

  async leaveFor(url: URL, content: object): Promise<HttpResponse> {
    const { pathname } = new URL(`${url.searchParams.get('redirect_uri')}`);
    const key = await this.#tripKey(pathname, url.searchParams);
    await (await this.#context.secretStore()).set(key, JSON.stringify(content), { ttlMs: STEP_MS });
    return redirectTo(url);
  }

  async comeBack<Content>(): Promise<Content> {
    if (!this.#secret) throw refuseStale();
    const store = await this.#context.secretStore();
    const key = await this.#tripKey(new URL(this.baseUrl + this.#path).pathname, this.query);
    const text = await store.get(key);
    if (!text || !(await store.delete(key))) throw refuseStale();
    return JSON.parse(text);
  }

  /** A hash that no other browser can make. */
  #bind(...parts: string[]): Promise<string> {
    return sha256(JSON.stringify([this.#secret, ...parts]));
  }

  async #tripKey(callbackPath: string, query: URLSearchParams): Promise<string> {
    return `trip:v2:${await this.#bind(callbackPath, query.get('state') ?? '')}`;
  }

  async #sessionKey(session: string): Promise<string> {
    return `session:v1:${await sha256(`${this.baseUrl} ${session}`)}`;
  }

  /** The prefix keeps a neighbouring subdomain from setting it, and needs https. */
  #nameCookie(name: string): string {
    return `${this.baseUrl.startsWith('https:') ? '__Host-' : ''}mcp-${name}`;
  }

  #readCookie(name: string): string | undefined {
    return parseCookie(this.header('cookie') ?? '')[this.#nameCookie(name)] || undefined;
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
