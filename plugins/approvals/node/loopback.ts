// The page that a stdio server opens in the user's own browser. Its address holds a secret, which
// goes to the browser alone: never into a result, an error or the log.
import { CLOSERS, LOCAL_CALLER, once } from '../../../runtime/core/index.js';
import { html, loadBrowser, renderMessage } from '../../pages/index.js';
import type { Approvals } from '../approvals.js';
import { showApproval, showList, type Viewer } from '../pages.js';

/** Until the person answers, or this time has passed, no further tab is opened. */
const QUIET_MS = 600_000;

/** Resolves to the address of the list. */
async function listen(approvals: Approvals): Promise<string> {
  const listUrl = `/${crypto.randomUUID()}/approvals`;
  const viewer: Viewer = {
    name: LOCAL_CALLER,
    listUrl,
    mayAnswer: async ({ caller, question }) => caller === LOCAL_CALLER && !question.approvers,
    form: async (id, controls) =>
      html`<form method="post" action="${listUrl}/${id}">${controls}</form>`,
  };
  const { origin, server, serve } = await (await loadBrowser()).listenOnLoopback();
  serve(async ({ method, url, fields }) => {
    if (url.pathname === listUrl) return showList(approvals, viewer);
    const id = url.pathname.startsWith(`${listUrl}/`) && url.pathname.slice(listUrl.length + 1);
    const { caller = LOCAL_CALLER } = (id && (await approvals.findById(id))) || {};
    if (!id || caller !== LOCAL_CALLER) return renderMessage(404, 'There is no such page', '');
    return showApproval(approvals, viewer, id, method === 'POST' ? fields : undefined);
  });
  server.unref();
  approvals.context.provide(CLOSERS, () => server.close().closeAllConnections());
  return origin + listUrl;
}

/** The function resolves to whether the person has a page from which to reach the approval. */
export function createOpener(approvals: Approvals): (id: string) => Promise<boolean> {
  const findListUrl = once(() => listen(approvals).catch(() => undefined));
  let tab = { id: '', quietUntil: 0 };
  return async (id) => {
    const { hasBrowser, openBrowser } = await loadBrowser();
    const listUrl = hasBrowser() && (await findListUrl());
    if (!listUrl) return false;
    const last = tab;
    const { by } = (await approvals.findById(last.id)) ?? {};
    if (last !== tab || (Date.now() < last.quietUntil && !by)) return true;
    tab = { id, quietUntil: Date.now() + QUIET_MS };
    openBrowser(new URL(`${listUrl}/${id}`));
    return true;
  };
}
