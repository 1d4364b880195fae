// Lets an interceptor change a request that is ready to go out.
import type { OutgoingRequest, RequestHook } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import { BYTES_TYPE } from '../media-type.js';
import { type Outgoing, urlOf } from '../transport/exchange.js';
import type { HeaderMap } from './headers.js';
import { wholeBody } from './streamed.js';

export async function applyHook(request: Outgoing, hook: RequestHook): Promise<Outgoing> {
  const parsed = new URL(urlOf(request));
  // A hook may sign the body, so it is given all of it.
  const given = await wholeBody(request.content?.data);
  const view: OutgoingRequest = {
    method: request.method,
    url: new URL(parsed),
    headers: new Headers([...request.headers.values()]),
    body: given,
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
  const contentType = view.headers.get('content-type') ?? BYTES_TYPE;
  const changed = body === undefined ? undefined : { contentType, data: body, shown: body };
  const content =
    body === given ? request.content && { ...request.content, data: given ?? '' } : changed;
  return { ...request, target, headers, content };
}
