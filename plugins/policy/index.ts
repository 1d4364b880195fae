// The team's decisions about what runs, what waits for a person and what is refused.
import { definePlugin, JUDGE, once, STAGES } from '../../runtime/core/index.js';
import { countCall, PolicyJudge } from './judge.js';

export const policy = definePlugin({
  name: 'policy',
  setUp(context) {
    const load = context.app.policy;
    if (!load) return;
    const open = once(async () => new PolicyJudge(context, await load()));
    context.provide(STAGES.prepare, countCall);
    context.provide(JUDGE, {
      decide: async (call, byFlags) => (await open()).decide(call, byFlags),
      count: countCall,
      listBarred: async (caller) => (await open()).listBarred(caller),
      mayApprove: async (caller, approvers) => (await open()).mayApprove(caller, approvers),
    });
  },
});
