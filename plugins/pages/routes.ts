// Puts pages on the server. They need no token, so each is held to limits of size and rate.
import { CapsmithError, type Context, concatBytes } from '../../runtime/core/index.js';
import {
  type HttpRequest,
  type HttpResponse,
  type KnownCallers,
  Refusal,
  type Routes,
  type WebServer,
} from '../../runtime/http/index.js';
import type { Page, Pages } from './hooks.js';
import { html, PageError, renderMessage } from './layout.js';
import { checkProof, PROOF_PATH } from './proof.js';
import { createRateLimit } from './rate-limit.js';
import { Visit } from './visit.js';

const MAX_BYTES = 32 * 1024;

async function readText(request: HttpRequest): Promise<string> {
  const checkSize = (length: number): void => {
    if (length > MAX_BYTES)
      throw new CapsmithError('too_large', `This request may have ${MAX_BYTES} bytes.`);
  };
  checkSize(request.query.length);
  if (request.method !== 'POST') return '';
  const chunks: Uint8Array[] = [];
  let length = 0;
  await request.readBody((chunk) => {
    length += chunk.length;
    checkSize(length);
    chunks.push(chunk);
  });
  return new TextDecoder().decode(concatBytes(chunks));
}

function renderError(error: CapsmithError): HttpResponse {
  const { code, message } = error;
  // A person's own cancelling is no fault.
  const status = code === 'cancelled' ? 200 : error.httpStatus;
  if (error instanceof PageError) return renderMessage(status, error.title, message, error.next);
  const next = html`<p>Try again in a moment. If this goes on, tell the server's operator.</p>`;
  return renderMessage(status, 'This did not work', message, status >= 500 ? next : undefined);
}

const withHeaders = (response: HttpResponse, more: object): HttpResponse => ({
  ...response,
  headers: { ...response.headers, ...more },
});

export function createRoutes(
  context: Context,
  server: WebServer,
  callers: KnownCallers,
  added: Pages,
): Routes<HttpRequest> {
  const count = createRateLimit();
  const proof = Object.values(added).find((page) => page.proof)?.proof;
  const site = { context, server, callers, proof };

  const answer = async (page: Page, request: HttpRequest): Promise<HttpResponse> => {
    const visit = new Visit(site, request, await readText(request));
    const isPost = request.method === 'POST';
    if (isPost && !page.forPrograms) await visit.readTicket();
    const response = (await page[isPost ? 'POST' : 'GET']?.(visit)) as HttpResponse;
    return visit.cookie ? withHeaders(response, { 'set-cookie': visit.cookie }) : response;
  };

  const serve = async (page: Page, request: HttpRequest): Promise<HttpResponse> => {
    // A server that stops must first store the tokens that a provider has just given.
    const release = context.hold();
    const { refuse = renderError, limitsOnlyFailures } = page.forPrograms ?? {};
    try {
      if (!limitsOnlyFailures) count(request);
      return await answer(page, request).catch((error) => {
        if (limitsOnlyFailures && CapsmithError.from(error).httpStatus < 500) count(request);
        throw error;
      });
    } catch (thrown) {
      const error = CapsmithError.from(thrown);
      error.message = context.secrets.mask(error.message);
      if (error.code !== 'overloaded') context.refuse({ surface: 'http', id: request.path }, error);
      if (error.httpStatus >= 500) context.log(`${request.path} failed. ${error.message}`);
      return withHeaders(refuse(error), error instanceof Refusal ? error.headers : {});
    } finally {
      release();
    }
  };

  const pages: Pages = { ...added, [PROOF_PATH]: { POST: checkProof } };
  const routes: Routes<HttpRequest> = {};
  for (const [path, page] of Object.entries(pages)) {
    const route = (request: HttpRequest): Promise<HttpResponse> => serve(page, request);
    routes[server.basePath + path] = {
      ...(page.GET && { GET: route }),
      ...(page.POST && { POST: route }),
    };
  }
  return routes;
}
