// Proxies and sign-in services answer in the API's place, with a web page and the status 200.
import {
  getContentType,
  getHeader,
  IS_WEB_PAGE,
  isHtml,
  isJsonType,
  type Reply,
  type ReplyContext,
  readEssence,
} from '../../runtime/client/index.js';
import { CapsmithError } from '../../runtime/core/index.js';

const MAX_SEARCHED_LENGTH = 256 * 1024;

/** XML may be labelled as HTML, and a file or a text of any kind may be a page. */
const excludesPage = (accept: string, text: string): boolean =>
  !accept.includes('html') &&
  (isJsonType(accept.split(',', 1)[0] ?? '') ||
    (isHtml(text) && !/octet-stream|text\/plain|\/\*/.test(accept)));

/** Throws if `text` is a web page that stands where data should be. */
export function assertNoWebPage(
  reply: Reply,
  text: string,
  { call, endpoint }: ReplyContext,
): void {
  const type = readEssence(getContentType(reply));
  const { imported, mutates } = call.capability;
  const start = text.slice(0, MAX_SEARCHED_LENGTH);
  // As plain text, a read may be giving a stored page.
  const isPage = /html/.test(type)
    ? /^\s*<|<(?:a|form|meta|script)[\s>]/i.test(start)
    : (!type || isJsonType(type) || mutates) && isHtml(text);
  if (!isPage || /^\s*attachment/i.test(getHeader(reply, 'content-disposition') ?? '')) return;
  // A document that names no media type may mean a page, but hardly in these cases.
  const isUnexpected = endpoint.accept
    ? excludesPage(endpoint.accept, text)
    : imported && (mutates || reply.redirected || /\stype\s*=\s*["']?password/i.test(start));
  if (!isUnexpected) return;
  const title = /<title[^<>]*>([^<]{1,200})</i.exec(start)?.[1]?.trim();
  const error = new CapsmithError(
    'api_error',
    `The API answered ${reply.status} with a web page${title ? ` titled "${title}"` : ''}, and not with data. It may be a sign-in page or a proxy's. Check the credential and the API's address.`,
  );
  IS_WEB_PAGE.set(error, true);
  // Even a 303 proves nothing here, since sign-in services send one too.
  throw mutates ? error.afterWrite('unknown') : error;
}
