// An agent's edit loses nothing that it did not name, and can be undone.
import { OWN_COMMANDS } from '../../runtime/cli/index.js';
import { type Dispatch, definePlugin, once, PREVIEWS, STAGES } from '../../runtime/core/index.js';
import {
  declareBuiltIn,
  type ListedTool,
  OWN_TOOLS,
  targetBuiltIn,
} from '../../runtime/mcp/index.js';
import { sendPatch, withChosenPatch } from './kinds.js';
import { STEPS } from './state.js';

const UNDO_TOOL: ListedTool = {
  name: 'catalog_change_undo',
  description: 'Takes back an edit, or all the edits of a script, by the changeId in its result.',
  inputSchema: {
    type: 'object',
    properties: { changeId: { type: 'string' } },
    required: ['changeId'],
  },
  annotations: { readOnlyHint: false },
};
/** Each of its calls keeps its own deadline, and a script's edits may be hundreds. */
const UNDO_TIMEOUT_MS = 3_600_000;

export const edits = definePlugin({
  name: 'edits',
  setUp(context) {
    const load = once(() => import('./steps.js'));
    context.provide(
      STAGES.shield,
      (next) => async (call) =>
        call.capability.mutates ? (await load()).shieldWrite(context, call, next) : next(call),
    );
    context.provide(STAGES.prepare, (next) => async (given) => {
      const call = withChosenPatch(given);
      await STEPS.get(call)?.check?.(call);
      return next(call);
    });
    context.provide(STAGES.send, (next) => {
      const send: Dispatch = (call) => sendPatch(call, next);
      return (call) => STEPS.get(call)?.send(call, send) ?? send(call);
    });
    context.provide(PREVIEWS, async (call) => STEPS.get(call)?.preview?.(call));
    if (!context.app.hasEdits) return;

    const { capability, run } = declareBuiltIn(UNDO_TOOL, async (call) =>
      (await import('./undo.js')).undoChanges(context, call),
    );
    const undo = { capability: { ...capability, timeoutMs: UNDO_TIMEOUT_MS }, run };
    context.provide(OWN_TOOLS, {
      tool: UNDO_TOOL,
      isOffered: () => true,
      resolve: (call) => targetBuiltIn(call, undo),
    });
    context.provide(OWN_COMMANDS, {
      path: 'mcp changes',
      summary: "List the edits of the last day that this machine's agent made.",
      run: async (invocation) => (await import('./node/commands.js')).printChanges(invocation),
    });
    context.provide(OWN_COMMANDS, {
      path: 'mcp undo',
      summary: 'Take back one of those changes.',
      usage: '<id>',
      maxOperands: 1,
      run: async (invocation) => (await import('./node/commands.js')).runUndo(invocation, undo),
    });
  },
});
