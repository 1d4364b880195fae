// The page that a stdio server opens in the user's own browser. Its address holds a secret, which
// goes to the browser alone: never into a result, an error or the log.
import { CLOSERS, LOCAL_CALLER, once } from '../../../runtime/core/index.js';
import { html, loadBrowser, renderMessage } from '../../pages/index.js';
import type { Approvals } from '../approvals.js';
import { showApproval, showList, type Viewer } from '../pages.js';

/** Until the person answers, or this time has passed, no further tab is opened. */
const QUIET_MS = 600_000;

export class LoopbackPage {
  readonly #approvals: Approvals;
  #quietUntil = 0;
  #shownId = '';

  constructor(approvals: Approvals) {
    this.#approvals = approvals;
  }

  /** Resolves to whether the person has a page from which to reach the approval. */
  async show(id: string): Promise<boolean> {
    const { hasBrowser, openBrowser } = await loadBrowser();
    const listUrl = hasBrowser() && (await this.#listen().catch(() => undefined));
    if (!listUrl) return false;
    const shownId = this.#shownId;
    const { by } = (await this.#approvals.findById(shownId)) ?? {};
    if (shownId !== this.#shownId || (Date.now() < this.#quietUntil && !by)) return true;
    [this.#shownId, this.#quietUntil] = [id, Date.now() + QUIET_MS];
    openBrowser(new URL(`${listUrl}/${id}`));
    return true;
  }

  readonly #listen = once(async () => {
    const approvals = this.#approvals;
    const listUrl = `/${crypto.randomUUID()}/approvals`;
    const viewer: Viewer = {
      name: LOCAL_CALLER,
      listUrl,
      mayAnswer: async ({ caller, question }) => caller === LOCAL_CALLER && !question.approvers,
      form: async (id, controls) =>
        html`<form method="post" action="${listUrl}/${id}">${controls}</form>`,
    };
    const { origin, server } = await (await loadBrowser()).serveOnLoopback(
      async ({ method, url, fields }) => {
        if (url.pathname === listUrl) return showList(approvals, viewer);
        const id = url.pathname.startsWith(`${listUrl}/`) && url.pathname.slice(listUrl.length + 1);
        const { caller = LOCAL_CALLER } = (id && (await approvals.findById(id))) || {};
        if (!id || caller !== LOCAL_CALLER) return renderMessage(404, 'There is no such page', '');
        return showApproval(approvals, viewer, id, method === 'POST' ? fields : undefined);
      },
    );
    server.unref();
    approvals.context.provide(CLOSERS, () => server.close().closeAllConnections());
    return origin + listUrl;
  });
}
