// Has the client open the link by which its caller connects an API account (URL elicitation), and
// then runs the call that needed it. Any other client finds the link in the call's error.
import { inputRequired } from '@modelcontextprotocol/server';
import { CapsmithError } from '../../../runtime/core/error.js';
import { isRecord } from '../../../runtime/core/json.js';
import { sleep } from '../../../runtime/core/sleep.js';
import type { Outcome, ToolRequest } from '../../../runtime/mcp/tool-request.js';
import type { Runtime } from '../../../runtime/runtime.js';

const QUESTION = 'account';
/** Accepting only opens the page. Clients give up on a call after a minute. */
const WAIT_MS = 50_000;
const POLL_MS = 500;

export async function runOrConnect(
  runtime: Runtime,
  request: ToolRequest,
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  const accounts = await runtime.accounts();
  const signal = (): AbortSignal => AbortSignal.any([request.signal, request.stopping]);

  const runOnceConnected = async (answer: unknown): Promise<Outcome> => {
    const [ended, endsAt] = [signal(), Date.now() + WAIT_MS];
    if (isRecord(answer) && answer.action === 'accept')
      while (
        !ended.aborted &&
        Date.now() < endsAt &&
        (await accounts.missingLinkOf(request.caller))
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
      (await accounts.missingLinkOf(request.caller));
    if (!url || !(await mayRunAgain().catch(() => false))) throw thrown;
    const message = `Connect your own account, so that ${runtime.app.name} can act as you.`;
    if (!request.elicit)
      return inputRequired({
        inputRequests: { [QUESTION]: inputRequired.elicitUrl({ message, url }) },
      });
    const timeout = runtime.config.MCP_CONFIRMATION_SECONDS * 1000;
    const asking = request.elicit(
      { mode: 'url', message, url, elicitationId: crypto.randomUUID() },
      { signal: signal(), timeout },
    );
    return runOnceConnected(await asking.catch(() => undefined));
  }
}
