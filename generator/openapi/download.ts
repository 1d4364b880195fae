// Fetches one file of a document that the user named by its URL.
import { Agent, EnvHttpProxyAgent, fetch } from 'undici';
import { isLoopback } from '../../runtime/core/http-syntax.js';
import { ProblemsError, throwProblem } from '../problems.js';
import { decodeFile } from '../text-file.js';
import type { DocumentCredential } from './document-credential.js';
import { MAX_BYTES, refuseSize } from './sources.js';

const TIMEOUT_SECONDS = 60;

/** `mayBeMissing` gives no text, and no error, where the server has no such file. */
export async function download(
  address: string,
  {
    mayBeMissing = false,
    credential,
  }: { mayBeMissing?: boolean; credential?: DocumentCredential } = {},
): Promise<string> {
  if (!URL.canParse(address)) throwProblem('The address of the document is not a valid URL.');
  const url = new URL(address);
  const label = url.origin + url.pathname;
  const refuse = (why: string, advice = 'Check the address'): never =>
    throwProblem(
      `${label} could not be fetched: ${why}. ${advice}, or save the document and give its path.`,
    );
  if (url.username || url.password) refuse('its address holds a user name or password');
  const dispatcher = isLoopback(url.hostname) ? new Agent() : new EnvHttpProxyAgent();
  try {
    const accept = 'application/json, application/yaml, */*;q=0.8';
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    // On a redirect to another origin, `fetch` drops the Authorization header.
    const get = () =>
      fetch(url, { dispatcher, signal, headers: { accept, ...credential?.listHeaders(url) } });
    const wasOffered = credential?.isOffered;
    let response = await get();
    const isRefused = (): boolean => response.status === 401 || response.status === 403;
    if (credential && isRefused()) {
      credential.offer(response.headers.get('www-authenticate'));
      if (!credential.isOffered)
        refuse(
          `the server answered ${response.status}`,
          `Set ${credential.variable} to a token or to user:password`,
        );
      await response.body?.cancel();
      if (!wasOffered) response = await get();
      if (isRefused())
        refuse(
          `the server answered ${response.status} to ${credential.variable}`,
          'Check that variable',
        );
    }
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
