// Has the client open the link by which its caller connects an API account (URL elicitation), and
// then runs the call that needed it. Any other client finds the link in the call's error.
import { inputRequired } from '@modelcontextprotocol/server';
import { CapsmithError, isRecord, sleep } from '../../../runtime/core/index.js';
import type { Outcome, ToolRequest } from '../../../runtime/mcp/index.js';
import type { Accounts } from './accounts.js';

const QUESTION = 'account';
/** Accepting only opens the page. Clients give up on a call after a minute. */
const WAIT_MS = 50_000;
const POLL_MS = 500;

export async function runOrConnect(
  accounts: Accounts,
  request: ToolRequest,
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  const { app, config } = accounts.context;
  const signal = (): AbortSignal => AbortSignal.any([request.signal, request.stopping]);

  const runOnceConnected = async (answer: unknown): Promise<Outcome> => {
    const [ended, endsAt] = [signal(), Date.now() + WAIT_MS];
    if (isRecord(answer) && answer.action === 'accept')
      while (
        !ended.aborted &&
        Date.now() < endsAt &&
        (await accounts.findMissingLink(request.caller))
      )
        await sleep(POLL_MS);
    return run();
  };

  /** A handler or a script that writes may have done a part of its work already. */
  const mayRunAgain = async (): Promise<boolean> => {
    const { capability } = await request.resolve();
    const { endpoint, mutates } = capability;
    return endpoint !== undefined || !mutates;
  };

  const answer = request.inputResponses?.[QUESTION];
  if (answer !== undefined) return runOnceConnected(answer);
  try {
    return await run();
  } catch (thrown) {
    const url =
      CapsmithError.from(thrown).code === 'unauthenticated' &&
      (await accounts.findMissingLink(request.caller));
    if (!url || !(await mayRunAgain().catch(() => false))) throw thrown;
    const message = `Connect your own account, so that ${app.name} can act as you.`;
    if (!request.elicit)
      return inputRequired({
        inputRequests: { [QUESTION]: inputRequired.elicitUrl({ message, url }) },
      });
    const timeout = config.MCP_CONFIRMATION_SECONDS * 1000;
    const asking = request.elicit(
      { mode: 'url', message, url, elicitationId: crypto.randomUUID() },
      { signal: signal(), timeout },
    );
    return runOnceConnected(await asking.catch(() => undefined));
  }
}
