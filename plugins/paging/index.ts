// Reads a list whole, one page after another.
import { definePlugin, PAGE_READERS, STAGES } from '../../runtime/core/index.js';
import { TOOL_ANSWERS } from '../../runtime/mcp/index.js';
import { IS_FOLLOWED, PAGE } from './page.js';
import { nameResumeArgument } from './resume-argument.js';
import { attachPage, notePage } from './steps.js';

export { PAGE } from './page.js';
export { carriesBookmark, nameResumeArgument, RESUME_SCHEMA } from './resume-argument.js';

export const paging = definePlugin({
  name: 'paging',
  setUp(context) {
    /** The reads with no rule that have sent a Link header. Their last page has none. */
    const linked = new Set<string>();
    context.provide(STAGES.shield, notePage);
    context.provide(STAGES.send, attachPage);
    context.provide(PAGE_READERS, async function* (first, options) {
      yield* (await import('./read-all.js')).readAll(context, first, options);
    });
    context.provide(TOOL_ANSWERS, (next) => async (target) => {
      const { call, capability, filter } = target;
      if (capability.mutates || call.builtIn) return next(target);
      const openReader = async () =>
        new (await import('./list-reader.js')).ListReader(context, capability, call);
      const isList =
        capability.paging ||
        linked.has(call.id) ||
        call.arguments?.[nameResumeArgument(capability.input)] !== undefined;
      const reader = isList ? await openReader() : undefined;
      const { result } = await next({
        ...target,
        call: IS_FOLLOWED.with(reader?.call ?? call, true),
        filter: undefined,
      });
      if (reader) return reader.read(result, filter);
      if (!(await PAGE.get(result)?.())?.next)
        return { result: (await filter?.(result)) ?? result };
      linked.add(call.id);
      return (await openReader()).read(result, filter);
    });
  },
});
