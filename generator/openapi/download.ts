// Fetches one file of a document that the user named by its URL.
import { Agent, EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { isLoopback } from '../../runtime/core/http-syntax.js';
import { ProblemsError, throwProblem } from '../problems.js';
import { decodeFile } from '../text-file.js';
import type { DocumentCredential } from './document-credential.js';
import { isUrl, labelUrl, MAX_BYTES, refuseSize } from './sources.js';

const TIMEOUT_SECONDS = 60;
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;

interface DownloadOptions {
  /** Gives no text, and no error, where the server has no such file. */
  mayBeMissing?: boolean;
  credential?: DocumentCredential;
}

export async function download(
  address: string,
  { mayBeMissing, credential }: DownloadOptions = {},
): Promise<string> {
  if (!URL.canParse(address)) throwProblem('The address of the document is not a valid URL.');
  const url = new URL(address);
  const label = labelUrl(address);
  const refuse = (why: string, advice = 'Check the address'): never =>
    throwProblem(
      `${label} could not be fetched: ${why}. ${advice}, or save the document and give its path.`,
    );
  if (url.username || url.password) refuse('its address holds a user name or password');
  const dispatcher = isLoopback(url.hostname) ? new Agent() : new EnvHttpProxyAgent();
  try {
    const accept = 'application/json, application/yaml, */*;q=0.8';
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    // Left to itself, `fetch` would take a key in a header along to another origin.
    const get = async (from = url, redirects = 0): Promise<Response> => {
      const headers = { accept, ...credential?.listHeaders(from) };
      const reply = await fetch(from, { dispatcher, signal, headers, redirect: 'manual' });
      const location = REDIRECTS.includes(reply.status) && reply.headers.get('location');
      if (!location) return reply;
      await reply.body?.cancel();
      const next = new URL(location, from);
      if (redirects === MAX_REDIRECTS || !isUrl(next.href)) refuse('its redirects lead nowhere');
      return get(next, redirects + 1);
    };
    const wasOffered = credential?.isOffered;
    let response = await get();
    const isRefused = (): boolean => response.status === 401 || response.status === 403;
    // Another file's request may have offered it meanwhile.
    if (isRefused()) credential?.offer(response.headers.get('www-authenticate'));
    if (isRefused() && credential?.isOffered && !wasOffered) {
      await response.body?.cancel();
      response = await get();
    }
    const given = credential?.isOffered ? ` to ${credential.variable}` : '';
    if (isRefused()) refuse(`the server answered ${response.status}${given}`, credential?.advice);
    if (mayBeMissing && response.status === 404) return '';
    if (!response.ok) refuse(`the server answered ${response.status}`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MAX_BYTES) refuseSize(label);
      chunks.push(chunk);
    }
    return decodeFile(Buffer.concat(chunks), label);
  } catch (error) {
    if (error instanceof ProblemsError) throw error;
    const { name, message, cause } = error as Error & { cause?: Error };
    return refuse(
      name === 'TimeoutError'
        ? `it took over ${TIMEOUT_SECONDS} seconds`
        : cause?.message || message,
    );
  } finally {
    await dispatcher.destroy();
  }
}
