// Holds a reply to the failure rule that applies to it, and loads the check only if one does.
import type { RoutedCall } from '../core/call.js';
import type { Api } from '../core/declarations.js';
import type { Result } from '../core/result.js';

export function judgeReply(
  reply: Promise<Result>,
  { capability, dryRun }: RoutedCall,
  api: Api | undefined,
): Promise<Result> {
  const rule = capability.failure ?? api?.failure;
  if (!rule || dryRun) return reply;
  return reply.then(async (result) => {
    (await import('./failure-check.js')).assertNoFailure(result, rule, capability.mutates);
    return result;
  });
}
