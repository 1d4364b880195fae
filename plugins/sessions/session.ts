// One session at an API: the cookies and tokens that it learns from replies, and sends.
import {
  decodeReply,
  type Field,
  getAddressHeader,
  getUrl,
  isRedirect,
  type LiveParts,
  type Reply,
  writeToken,
} from '../../runtime/client/index.js';
import {
  type Endpoint,
  httpUrl,
  once,
  type SessionCredential,
  type WireRequest,
} from '../../runtime/core/index.js';
import type { Jmespath } from '../filters/index.js';
import { Cookies } from './cookies.js';
import { findCsrfToken, type ReadReply, writeCsrfFields } from './csrf.js';

/** A notice that the session has ended is short, so a larger reply is not parsed a second time. */
const MAX_NOTICE_BYTES = 64 * 1024;

export const isMoved = (reply: Reply): boolean => isRedirect({ ...reply, fault: undefined });

export class Session {
  readonly id = crypto.randomUUID();
  readonly credential: SessionCredential;
  readonly parts: LiveParts & Jmespath;
  readonly cookies: Cookies;
  token: string | undefined;
  csrfToken: string | undefined;

  constructor(credential: SessionCredential, parts: LiveParts & Jmespath) {
    this.credential = credential;
    this.parts = parts;
    this.cookies = new Cookies(parts.address.origin, parts.secrets);
  }

  /** The tokens that a request carries. */
  writeFields(endpoint: Endpoint): Field[] {
    const { credential, token, csrfToken } = this;
    return [
      ...(token ? writeToken(credential, token, "The session's token") : []),
      ...(credential.csrf && csrfToken
        ? writeCsrfFields(credential.csrf, csrfToken, endpoint)
        : []),
    ];
  }

  /** Keeps the cookies that a reply brings, and the CSRF token that `csrf` finds there. */
  learnFrom(reply: Reply, csrf: SessionCredential['csrf']): ReadReply {
    const { api, compileFilter, secrets } = this.parts;
    const text = once(() => decodeReply(reply, api.charset));
    // Old servers label their JSON as HTML or plain text, so the label is not looked at.
    const data = once((): unknown => JSON.parse(text()));
    const search = (expression: string): unknown => {
      try {
        return compileFilter(expression)(data());
      } catch {
        return null;
      }
    };
    this.cookies.takeFrom(reply);
    const found = csrf && findCsrfToken(csrf, { reply, text, search }, this.cookies);
    if (found && found !== this.csrfToken) {
      if (this.csrfToken) secrets.release(this.csrfToken);
      secrets.add(found);
      this.csrfToken = found;
    }
    return { reply, text, search };
  }

  /** Sees the reply to each call. */
  isEndedBy(reply: Reply, request: WireRequest): boolean {
    const { csrf, expiredWhen, path } = this.credential;
    const isInHead = csrf?.from === 'cookie' || csrf?.from === 'header';
    const { search } = this.learnFrom(reply, isInHead ? csrf : undefined);

    // Many sites send whoever is not logged in to the login page, which answers 200.
    const last = getUrl(reply.request);
    const reached = httpUrl(isMoved(reply) ? getAddressHeader(reply, 'location') : last, last);
    const loginPath = this.parts.address.basePath + path.split('?')[0];
    if (reached?.pathname === loginPath && request.target.split('?')[0] !== loginPath) return true;
    const mayBeNotice = reply.body.length > 0 && reply.body.length <= MAX_NOTICE_BYTES;
    return Boolean(expiredWhen && mayBeNotice && this.parts.isTruthy(search(expiredWhen)));
  }

  release(): void {
    this.cookies.release();
    for (const secret of [this.token, this.csrfToken])
      if (secret) this.parts.secrets.release(secret);
  }
}
