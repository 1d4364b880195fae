// Changes to which 2xx replies count as failures.
import type { FailureRule } from '../../runtime/core/declarations.js';
import { breaking, differ, type Finding, harmless } from './change.js';

type Setting = FailureRule | false | undefined;

/**
 * Either way a reply changes sides, so a caller gets an error where it had data, or takes a failure
 * for a success. Without `api`, the rules are a capability's.
 */
export function* compareFailureRules(old: Setting, now: Setting, api?: string): Generator<Finding> {
  if (!differ(old, now)) return;
  const [was, is] = [old, now].map((rule) =>
    rule === undefined && !api ? "the API's rule" : rule ? rule.when : 'none',
  );
  const severity = was === is ? harmless : breaking;
  const [before, after] = was === is ? [old, now] : [was, is];
  yield api
    ? severity`The failure rule of the API ${api} changes from ${before} to ${after}.`
    : severity`Its failure rule changes from ${before} to ${after}.`;
}
