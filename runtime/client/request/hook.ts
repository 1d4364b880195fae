// Lets an interceptor change a request that is ready to go out.
import type { OutgoingRequest, RequestHook } from '../../core/call.js';
import type { HeaderMap, WireRequest } from '../../core/connections.js';
import { CapsmithError } from '../../core/error.js';
import { getUrl } from '../transport/reply.js';
import { readWholeBody } from './streamed.js';

export async function applyHook(request: WireRequest, hook: RequestHook): Promise<WireRequest> {
  const parsed = new URL(getUrl(request));
  const view: OutgoingRequest = {
    method: request.method,
    url: new URL(parsed),
    headers: new Headers([...request.headers.values()]),
    // A hook may sign the body, so it is given all of it.
    body: await readWholeBody(request.body),
  };
  await hook(view);
  const { url, body } = view;
  if (url.origin !== parsed.origin)
    throw new CapsmithError(
      'misconfigured',
      `Nothing was sent: an interceptor moved the request to ${url.origin}, where the API's credentials must not go.`,
    );
  const headers: HeaderMap = new Map();
  // `Headers` forgets the declared spelling, which some servers depend on.
  for (const [name, value] of view.headers)
    headers.set(name, [request.headers.get(name)?.[0] ?? name, value]);
  // `URL` encodes some characters anew, so an address that was left alone keeps its own text.
  const target = url.href === parsed.href ? request.target : url.pathname + url.search;
  return { ...request, target, headers, body };
}
