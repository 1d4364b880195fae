// Holds a reply to the failure rule that applies to it, and loads the check only if one does.
import type { RoutedCall } from '../../runtime/core/call.js';
import type { Api } from '../../runtime/core/declarations.js';
import { jsonOf, type Result } from '../../runtime/core/result.js';
import { mapItems } from '../../runtime/core/stream.js';

export function judgeReply(
  reply: Promise<Result>,
  { capability, dryRun }: RoutedCall,
  api: Api | undefined,
): Promise<Result> {
  const rule = capability.failure ?? api?.failure;
  if (!rule || dryRun) return reply;
  return reply.then(async (result) => {
    const { assertNoFailure } = await import('./failure-check.js');
    if (!result.items) assertNoFailure(result, rule, capability.mutates);
    // The rule is written for the whole list, so each item of a stream is judged as a list of one.
    return mapItems(result, (item) => {
      assertNoFailure({ kind: 'json', text: `[${jsonOf(item)}]` }, rule, capability.mutates);
      return item;
    });
  });
}
