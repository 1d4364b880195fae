// One login to an API: the requests that start a session, and what they leave behind.

import {
  buildRequest,
  createFailure,
  createPlan,
  decodeReply,
  type Field,
  FORM_TYPE,
  getAddressHeader,
  getUrl,
  isRedirect,
  type LiveParts,
  type RedirectRules,
  type Reply,
  writeToken,
} from '../../runtime/client/index.js';
import {
  CapsmithError,
  type Context,
  DEFAULT_TIMEOUT_MS,
  Deadline,
  type Endpoint,
  httpUrl,
  once,
  type SessionCredential,
  type WireRequest,
} from '../../runtime/core/index.js';
import type { Jmespath } from '../filters/index.js';
import { Cookies } from './cookies.js';
import { findCsrfToken, type ReadReply, writeCsrfFields } from './csrf.js';

export type SessionParts = LiveParts & Jmespath & { context: Context };

export interface Session {
  id: string;
  cookies: Cookies;
  token?: string;
  csrfToken?: string;
}

/** The API answered the login, and did not accept it. */
export class LoginRefusal extends CapsmithError {}

const MAX_PAGE_REDIRECTS = 3;
/** No address is within it. A redirect sets cookies, which the transport would not see. */
const NOWHERE: RedirectRules['within'] = { origin: '', basePath: '' };

/** Old servers label their JSON as HTML or plain text, so the label is not looked at. */
export function readReply(reply: Reply, { api, compileFilter }: SessionParts): ReadReply {
  const text = once(() => decodeReply(reply, api.charset));
  const data = once((): unknown => JSON.parse(text()));
  const search = (expression: string): unknown => {
    try {
      return compileFilter(expression)(data());
    } catch {
      return null;
    }
  };
  return { reply, text, search };
}

export class Login {
  readonly #credential: SessionCredential;
  readonly #parts: SessionParts;
  readonly #session: Session;
  readonly #deadline: Deadline;
  readonly #advice: string;

  /** `advice` says what to check if it fails. */
  constructor(credential: SessionCredential, parts: SessionParts, advice: string) {
    this.#credential = credential;
    this.#parts = parts;
    this.#advice = `Nobody is logged in, so the call was not sent. ${advice}`;
    const cookies = new Cookies(parts.address.origin, parts.secrets);
    this.#session = { id: crypto.randomUUID(), cookies };
    this.#deadline = new Deadline(parts.api.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  }

  run(): Promise<Session> {
    return this.#run().finally(() => this.#deadline.release());
  }

  async #run(): Promise<Session> {
    const { method, path, encoding, csrf, token, expiredWhen } = this.#credential;
    const session = this.#session;
    await this.#visitCsrfPage();
    const tokenBefore = session.csrfToken;
    const contentType = encoding === 'json' ? 'application/json' : FORM_TYPE;
    const hasBody = method !== 'GET';
    const answer = await this.#send(
      await this.#buildRequest(
        { method, path, ...(hasBody && { body: { contentType, encoding, required: true } }) },
        this.#writeValues(hasBody ? 'body' : 'query'),
      ),
    );

    const { reply, search, text } = answer;
    const found = token && search(token);
    if (found && typeof found === 'string') {
      session.token = found;
      this.#parts.secrets.add(found);
    }
    if (reply.status === 0 || reply.status >= 400 || (reply.fault && !isMoved(reply))) {
      const failure = createFailure(reply, this.#advice, 'The login', this.#parts.api.charset);
      const isRefusal = reply.status >= 400 && reply.status < 500 && reply.status !== 429;
      // The login's status is not the call's, so it is not passed on as one.
      throw isRefusal
        ? new LoginRefusal(failure.code, failure.message)
        : failure.with({ apiStatus: undefined });
    }
    const conditions = [this.#parts.api.failure?.when, expiredWhen];
    if (conditions.some((when) => when && this.#parts.isTruthy(search(when))))
      this.#refuse(`The login failed: ${text()}`);
    // The reply is not shown, since it may hold the token under another name.
    if (token && !session.token) this.#refuse(`The login's reply has no text at "${token}".`);
    if (!token && session.cookies.isEmpty) this.#refuse('The login set no cookie.');
    // Most servers change the token when someone logs in.
    if (session.csrfToken === tokenBefore) await this.#visitCsrfPage();
    if (csrf && !session.csrfToken)
      this.#refuse(`The login gave no CSRF token in the ${csrf.from} "${csrf.name}".`);
    return session;
  }

  #refuse(why: string): never {
    throw new LoginRefusal('api_error', `${why}\n${this.#advice}`);
  }

  #writeValues(location: 'body' | 'query'): Field[] {
    const values: Record<string, unknown> = Object.create(null);
    for (const { path, fixed } of this.#credential.values) {
      let holder = values;
      for (const key of path.slice(0, -1)) {
        holder[key] ??= Object.create(null);
        holder = holder[key] as typeof values;
      }
      holder[path.at(-1) ?? ''] =
        'variable' in fixed ? this.#parts.env[fixed.variable]?.trim() : fixed.value;
    }
    return Object.entries(values).map(([name, value]) => ({
      in: location,
      name,
      value,
      source: `The login's ${name}`,
      pinned: true,
    }));
  }

  async #visitCsrfPage(): Promise<void> {
    const path = this.#credential.csrf?.page;
    if (!path) return;
    const accept = 'text/html, application/json, */*;q=0.8';
    let request = await this.#buildRequest({ method: 'GET', path, accept }, []);
    for (let count = 0; count <= MAX_PAGE_REDIRECTS; count++) {
      const { reply } = await this.#send(request);
      const next = isMoved(reply) && httpUrl(getAddressHeader(reply, 'location'), getUrl(request));
      if (!next || next.origin !== request.origin) return;
      request = { ...request, target: next.pathname + next.search };
    }
  }

  /** It carries the manifest's headers, and the fixed credentials that go with the session. */
  async #buildRequest(
    route: Pick<Endpoint, 'method' | 'path' | 'body' | 'accept'>,
    fields: Field[],
  ): Promise<WireRequest> {
    const { api, address, context } = this.#parts;
    const security = api.security.map((names) =>
      names.filter((name) => /^(?:bearer|basic|key)$/.test(api.credentials[name]?.type ?? '')),
    );
    const endpoint: Endpoint = { api: '', parameters: [], security, ...route };
    const plan = await createPlan(context, { api, endpoint, address });
    return buildRequest(plan, [
      ...plan.pinned,
      ...writeSession(this.#credential, this.#session, endpoint),
      ...fields,
    ]);
  }

  async #send(request: WireRequest): Promise<ReadReply> {
    const { transport } = this.#parts;
    const rules = { repeatable: true, holdsSecret: () => true, within: NOWHERE };
    const withCookies = this.#session.cookies.addTo(request);
    const answer = readReply(
      await transport.deliver(withCookies, this.#deadline, rules),
      this.#parts,
    );
    learnFrom(answer, this.#session, this.#credential, this.#parts);
    return answer;
  }
}

/** The tokens that a request of the session carries. */
export function writeSession(
  credential: SessionCredential,
  { token, csrfToken }: Session,
  endpoint: Endpoint,
): Field[] {
  return [
    ...(token ? writeToken(credential, token, "The session's token") : []),
    ...(credential.csrf && csrfToken ? writeCsrfFields(credential.csrf, csrfToken, endpoint) : []),
  ];
}

export const isMoved = (reply: Reply): boolean => isRedirect({ ...reply, fault: undefined });

/** Keeps the cookies and the CSRF token that a reply brings. */
export function learnFrom(
  answer: ReadReply,
  session: Session,
  { csrf }: Pick<SessionCredential, 'csrf'>,
  { secrets }: SessionParts,
): void {
  session.cookies.takeFrom(answer.reply);
  const found = csrf && findCsrfToken(csrf, answer, session.cookies);
  if (!found || found === session.csrfToken) return;
  if (session.csrfToken) secrets.release(session.csrfToken);
  secrets.add(found);
  session.csrfToken = found;
}
