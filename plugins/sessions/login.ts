// Starts the session that all calls share: with the first call, and again when the API ends it.
import {
  buildRequest,
  createFailure,
  createPlan,
  type Field,
  FORM_TYPE,
  getAddressHeader,
  getUrl,
  type LiveCredential,
  type LiveParts,
} from '../../runtime/client/index.js';
import {
  CapsmithError,
  type Context,
  DEFAULT_TIMEOUT_MS,
  Deadline,
  type Endpoint,
  httpUrl,
  listObtainingVariables,
  Renewable,
  type SessionCredential,
  type WireRequest,
} from '../../runtime/core/index.js';
import { loadJmespath } from '../filters/index.js';
import type { ReadReply } from './csrf.js';
import { isMoved, Session } from './session.js';

type Route = Pick<Endpoint, 'method' | 'path' | 'body' | 'accept'>;

/** The API answered the login, and did not accept it. */
class LoginRefusal extends CapsmithError {}

/** Repeating a wrong password on every call would lock the account. */
const REFUSAL_KEPT_MS = 30_000;
const MAX_PAGE_REDIRECTS = 3;
/** No address is within these. A redirect sets cookies, which the transport would not see. */
const RULES = { repeatable: true, holdsSecret: () => true, within: { origin: '', basePath: '' } };

function writeValues({ credential, parts }: Session, location: 'body' | 'query'): Field[] {
  const values: Record<string, unknown> = Object.create(null);
  for (const { path, fixed } of credential.values) {
    let holder = values;
    for (const key of path.slice(0, -1)) {
      holder[key] ??= Object.create(null);
      holder = holder[key] as typeof values;
    }
    holder[path.at(-1) ?? ''] =
      'variable' in fixed ? parts.env[fixed.variable]?.trim() : fixed.value;
  }
  return Object.entries(values).map(([name, value]) => ({
    in: location,
    name,
    value,
    source: `The login's ${name}`,
    pinned: true,
  }));
}

async function logIn(context: Context, session: Session, deadline: Deadline): Promise<Session> {
  const { method, path, encoding, csrf, token, expiredWhen } = session.credential;
  const { api, address, transport, secrets, isTruthy } = session.parts;
  const advice = `Nobody is logged in, so the call was not sent. Check ${listObtainingVariables(session.credential).join(' and ')}.`;
  const refuse = (why: string): never => {
    throw new LoginRefusal('api_error', `${why}\n${advice}`);
  };
  /** It carries the manifest's headers, and the fixed credentials that go with the session. */
  const build = async (route: Route, fields: Field[] = []): Promise<WireRequest> => {
    const security = api.security.map((names) =>
      names.filter((name) => /^(?:bearer|basic|key)$/.test(api.credentials[name]?.type ?? '')),
    );
    const endpoint: Endpoint = { api: '', parameters: [], security, ...route };
    const plan = await createPlan(context, { api, endpoint, address });
    return buildRequest(plan, [...plan.pinned, ...session.writeFields(endpoint), ...fields]);
  };
  const send = async (request: WireRequest): Promise<ReadReply> =>
    session.learnFrom(
      await transport.deliver(session.cookies.addTo(request), deadline, RULES),
      csrf,
    );
  const visitCsrfPage = async (): Promise<void> => {
    if (!csrf?.page) return;
    const accept = 'text/html, application/json, */*;q=0.8';
    let request = await build({ method: 'GET', path: csrf.page, accept });
    for (let count = 0; count <= MAX_PAGE_REDIRECTS; count++) {
      const { reply } = await send(request);
      const next = isMoved(reply) && httpUrl(getAddressHeader(reply, 'location'), getUrl(request));
      if (!next || next.origin !== request.origin) return;
      request = { ...request, target: next.pathname + next.search };
    }
  };

  await visitCsrfPage();
  const tokenBefore = session.csrfToken;
  const contentType = encoding === 'json' ? 'application/json' : FORM_TYPE;
  const body = method === 'GET' ? undefined : { contentType, encoding, required: true };
  const request = await build(
    { method, path, body },
    writeValues(session, body ? 'body' : 'query'),
  );
  const { reply, search, text } = await send(request);
  const found = token && search(token);
  if (found && typeof found === 'string') {
    session.token = found;
    secrets.add(found);
  }
  if (reply.status === 0 || reply.status >= 400 || (reply.fault && !isMoved(reply))) {
    const failure = createFailure(reply, advice, 'The login', api.charset);
    const isRefusal = reply.status >= 400 && reply.status < 500 && reply.status !== 429;
    // The login's status is not the call's, so it is not passed on as one.
    throw isRefusal
      ? new LoginRefusal(failure.code, failure.message)
      : failure.with({ apiStatus: undefined });
  }
  if ([api.failure?.when, expiredWhen].some((when) => when && isTruthy(search(when))))
    refuse(`The login failed: ${text()}`);
  // The reply is not shown, since it may hold the token under another name.
  if (token && !session.token) refuse(`The login's reply has no text at "${token}".`);
  if (!token && session.cookies.isEmpty) refuse('The login set no cookie.');
  // Most servers change the token when someone logs in.
  if (session.csrfToken === tokenBefore) await visitCsrfPage();
  if (csrf && !session.csrfToken)
    refuse(`The login gave no CSRF token in the ${csrf.from} "${csrf.name}".`);
  return session;
}

export async function shareSession(
  credential: SessionCredential,
  given: LiveParts,
  context: Context,
): Promise<LiveCredential> {
  const parts = { ...given, ...(await loadJmespath()) };
  const start = (): Promise<Session> => {
    const deadline = new Deadline(parts.api.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    return logIn(context, new Session(credential, parts), deadline).finally(() =>
      deadline.release(),
    );
  };
  const shared = new Renewable(start, (error) =>
    error instanceof LoginRefusal ? REFUSAL_KEPT_MS : 0,
  );
  return {
    async lease(endpoint) {
      const session = await shared.get();
      const discard = (): void => {
        // The next session may have a cookie of the same value, which must stay masked.
        if (shared.value === session) session.release();
        shared.discard(session);
      };
      return {
        fields: session.writeFields(endpoint),
        finish: async (request) => session.cookies.addTo(request),
        isRefusedBy: (reply, request) => session.isEndedBy(reply, request),
        renewal: { id: session.id, discard, repeatsWrites: true },
      };
    },
  };
}
