// Brings the question about a waiting call to a person, and lets the call run once on their yes.
import { COMMAND_RUNS, OWN_COMMANDS } from '../../runtime/cli/index.js';
import {
  CapsmithError,
  type Context,
  definePlugin,
  Hook,
  integer,
  isWaiting,
  once,
  type RoutedCall,
  STAGES,
  type VariableTable,
} from '../../runtime/core/index.js';
import { ACTION_CALLS } from '../../runtime/http/index.js';
import { TOOL_REQUESTS } from '../../runtime/mcp/index.js';
import { PAGES } from '../pages/index.js';
import type { Batch } from './batch.js';
import { type ApprovalRecord, ATTEMPT, GIVEN, PENDING, QUESTION_KEY } from './state.js';

export type { Batch } from './batch.js';
export * from './table.js';

const variables = {
  MCP_APPROVAL_WAIT_SECONDS: {
    group: 'callers',
    read: integer(0, 3600),
    default: '20',
    serverOnly: true,
    about:
      'How long a call waits for an approval on a page or a terminal, before it must be repeated.',
  },
} as const satisfies VariableTable;

/** A record that changes at every read must not keep a program that always says yes busy. */
const MAX_QUESTIONS = 500;
const BATCHES = new Hook<(script: RoutedCall) => Promise<Batch<unknown>>>();

/** For a built-in that makes many calls, and asks once for them all. */
export const openBatch = <Journal>(context: Context, script: RoutedCall): Promise<Batch<Journal>> =>
  context.provided(BATCHES)[0]?.(script) as Promise<Batch<Journal>>;

/** Makes a call again for as long as it waits and `ask` gets an answer. */
async function runUntilAnswered<Outcome>(
  run: () => Promise<Outcome>,
  ask: (record: ApprovalRecord | undefined, error: CapsmithError) => Promise<Outcome | undefined>,
): Promise<Outcome> {
  for (let questions = 0; ; questions++) {
    try {
      return await run();
    } catch (error) {
      const waits = error instanceof CapsmithError && error.code === 'confirmation_required';
      if (!waits || questions >= MAX_QUESTIONS) throw error;
      const record = PENDING.get(error);
      const outcome = record?.status === 'approved' ? undefined : await ask(record, error);
      if (outcome) return outcome;
    }
  }
}

export const approvals = definePlugin({
  name: 'approvals',
  variables,
  setUp(context, config) {
    const load = once(async () => {
      const parts = await import('./parts.js');
      const approvals = new parts.Approvals(context);
      const askClient = parts.createClientAsker(approvals, config.MCP_APPROVAL_WAIT_SECONDS * 1000);
      return { ...parts, approvals, askClient };
    });

    context.provide(STAGES.shield, (next) => (call) => next(GIVEN.with(call, call.arguments)));
    context.provide(STAGES.approve, (next) => async (call) => {
      if (isWaiting(call) || (call.dryRun && ATTEMPT.get(call)?.findApproval))
        await load().then(({ approve, approvals }) => approve(approvals, call));
      return next(call);
    });
    context.provide(BATCHES, (script) =>
      load().then(({ Batch, approvals }) => Batch.open(approvals, script)),
    );

    context.provide(TOOL_REQUESTS, (next) => async (request) => {
      if (request.requestState !== undefined && request.inputResponses?.[QUESTION_KEY])
        await load().then(({ receiveAnswer, approvals }) => receiveAnswer(approvals, request));
      const startedAt = Date.now();
      return runUntilAnswered(
        () => next({ ...request, call: ATTEMPT.with(request.call, {}) }),
        async (record, error) => {
          if (!record) throw error;
          return (await load()).askClient(request, record, record.openedAt < startedAt);
        },
      );
    });
    context.provide(
      ACTION_CALLS,
      (next) => (call, exchange) =>
        runUntilAnswered(
          () => next(ATTEMPT.with(call, {}), exchange),
          async (record, error) => {
            throw record ? (await load()).leavePending(context, call.caller, record) : error;
          },
        ),
    );
    context.provide(
      COMMAND_RUNS,
      (next) => (run) =>
        runUntilAnswered(
          () => next({ ...run, call: ATTEMPT.with(run.call, { onlyPolicy: !run.ask }) }),
          (record) =>
            load().then(({ askOnTerminal, approvals }) => askOnTerminal(approvals, run, record)),
        ),
    );

    context.provide(PAGES, async () =>
      (await import('./pages.js')).createPages(context, async () => (await load()).approvals),
    );
    context.provide(OWN_COMMANDS, {
      path: 'mcp approvals',
      summary: 'Answer the approvals that are pending. Without a terminal, list them.',
      run: async () =>
        (await import('./node/command.js')).reviewApprovals((await load()).approvals),
    });
  },
});
