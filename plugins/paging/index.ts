// Reads a list whole, one page after another.

import { PAGE_READERS } from '../../runtime/core/lists.js';
import { definePlugin, STAGES } from '../../runtime/core/plugin.js';
import { stringifyWithin } from '../../runtime/core/write-json.js';
import { TOOL_ANSWERS } from '../../runtime/mcp/hooks.js';
import { IS_FOLLOWED, PAGE } from './page.js';
import { attachPage, notePage } from './reply-head.js';
import { resumeArgumentOf } from './resume-argument.js';

export { PAGE } from './page.js';
export { carriesBookmark, RESUME_SCHEMA, resumeArgumentOf } from './resume-argument.js';

export const paging = definePlugin({
  name: 'paging',
  setUp(context) {
    context.provide(STAGES.shield, notePage);
    context.provide(STAGES.send, attachPage);
    context.provide(PAGE_READERS, async function* (first, options) {
      yield* (await import('./paging.js')).walkPages(context, first, options);
    });
    context.provide(TOOL_ANSWERS, (next) => async (target) => {
      const { call, capability, filter } = target;
      if (capability.mutates || (call.builtIn && !capability.endpoint)) return next(target);
      const openReader = async () =>
        new (await import('./list-reader.js')).ListReader(context, capability, call);
      const isList =
        capability.paging || call.arguments?.[resumeArgumentOf(capability.input)] !== undefined;
      let reader = isList ? await openReader() : undefined;
      const { result } = await next({
        ...target,
        call: IS_FOLLOWED.with(reader?.call ?? call, true),
        filter: undefined,
      });
      // A Link header makes a list of a read that declares no paging. Its last page may have none.
      const mayBeCut =
        result.kind === 'json' &&
        !stringifyWithin(result.data, context.config.MAX_RESULT_CHARACTERS / 2);
      if (PAGE.get(result) || mayBeCut) reader ??= await openReader();
      if (!reader) return { result: (await filter?.(result)) ?? result };
      const [shown, continuation] = await reader.read(result, filter);
      return { result: shown, continuation };
    });
  },
});
