// A session that all calls share. It starts with the first call, and again when the API ends it.

import type { Lease, LiveCredential } from '../../runtime/client/index.js';
import { getAddressHeader, getUrl, type Reply } from '../../runtime/client/index.js';
import type { Endpoint, SessionCredential, WireRequest } from '../../runtime/core/index.js';
import { httpUrl, listObtainingVariables } from '../../runtime/core/index.js';
import {
  isMoved,
  Login,
  LoginRefusal,
  learnFrom,
  readReply,
  type Session,
  type SessionParts,
  writeSession,
} from './login.js';

/** Repeating a wrong password on every call would lock the account. */
const REFUSAL_KEPT_MS = 30_000;
/** A notice that the session has ended is short, so a larger reply is not parsed a second time. */
const MAX_NOTICE_BYTES = 64 * 1024;

export class SharedSession implements LiveCredential {
  readonly #credential: SessionCredential;
  readonly #parts: SessionParts;
  #current: Promise<Session> | undefined;
  #refusalEndsAt = Number.POSITIVE_INFINITY;

  constructor(credential: SessionCredential, parts: SessionParts) {
    this.#credential = credential;
    this.#parts = parts;
  }

  async lease(endpoint: Endpoint): Promise<Lease> {
    if (performance.now() >= this.#refusalEndsAt) this.#current = undefined;
    this.#current ??= this.#logIn();
    const current = this.#current;
    const session = await current;
    const { token, cookies, id } = session;
    const discard = (): void => {
      // A late refusal must not end the session that has already replaced this one.
      if (this.#current !== current) return;
      this.#current = undefined;
      cookies.release();
      for (const secret of [token, session.csrfToken])
        if (secret) this.#parts.secrets.release(secret);
    };
    return {
      fields: writeSession(this.#credential, session, endpoint),
      finish: async (request) => cookies.addTo(request),
      isRefusedBy: (reply, request) => this.#hasEnded(session, reply, request),
      renewal: { id, discard, repeatsWrites: true },
    };
  }

  async #logIn(): Promise<Session> {
    this.#refusalEndsAt = Number.POSITIVE_INFINITY;
    const advice = `Check ${listObtainingVariables(this.#credential).join(' and ')}.`;
    try {
      return await new Login(this.#credential, this.#parts, advice).run();
    } catch (error) {
      this.#refusalEndsAt =
        performance.now() + (error instanceof LoginRefusal ? REFUSAL_KEPT_MS : 0);
      throw error;
    }
  }

  #hasEnded(session: Session, reply: Reply, request: WireRequest): boolean {
    const { csrf, expiredWhen } = this.#credential;
    const { address, isTruthy } = this.#parts;
    const answer = readReply(reply, this.#parts);
    const isInHead = csrf?.from === 'cookie' || csrf?.from === 'header';
    learnFrom(answer, session, isInHead ? { csrf } : {}, this.#parts);

    // Many sites send whoever is not logged in to the login page, which answers 200.
    const last = getUrl(reply.request);
    const reached = httpUrl(isMoved(reply) ? getAddressHeader(reply, 'location') : last, last);
    const loginPath = address.basePath + this.#credential.path.split('?')[0];
    if (reached?.pathname === loginPath && request.target.split('?')[0] !== loginPath) return true;
    const mayBeNotice = reply.body.length > 0 && reply.body.length <= MAX_NOTICE_BYTES;
    return Boolean(expiredWhen && mayBeNotice && isTruthy(answer.search(expiredWhen)));
  }
}
