// Turns a 2xx reply that the manifest calls a failure into an error.
import { CapsmithError } from '../../runtime/core/error.js';
import type { FailureRule } from '../../runtime/core/failure-rule.js';
import { stringifyJson } from '../../runtime/core/json.js';
import { dataOf, type Result } from '../../runtime/core/result.js';
import { compileFilter, type Filter } from '../filters/jmespath.js';
import { isTruthy } from '../paging/signals.js';

const WRITE_REPORTED_FAILED =
  'The write reached the API, which says that it failed. Check that no part of it was done before repeating it.';

const filters = new Map<string, Filter>();

function evaluate(expression: string, data: unknown): unknown {
  const filter = filters.get(expression) ?? compileFilter(expression);
  filters.set(expression, filter);
  return filter(data);
}

/** Old servers label their JSON as HTML or plain text, and fail in it all the same. */
function dataIn(result: Exclude<Result, { kind: 'bytes' }>): unknown {
  if (result.kind === 'json' || !/^\s*[[{]/.test(result.text)) return dataOf(result);
  try {
    return dataOf({ kind: 'json', text: result.text });
  } catch {
    return result.text;
  }
}

function wordsOf({ message }: FailureRule, data: unknown): string {
  try {
    const words = message ? evaluate(message, data) : null;
    if (!isTruthy(words)) return '';
    return `: ${typeof words === 'string' ? words : stringifyJson(words)}`;
  } catch {
    // The whole reply follows, so nothing is lost.
    return '';
  }
}

/** A file and an empty reply have no envelope, so they are never judged. */
export function assertNoFailure(result: Result, rule: FailureRule, mutates: boolean): void {
  if (result.kind === 'bytes' || result.text === 'null') return;
  const data = dataIn(result);
  let hasFailed: boolean;
  try {
    hasFailed = isTruthy(evaluate(rule.when, data));
  } catch (error) {
    const failure = new CapsmithError(
      'misconfigured',
      `failure.when in the manifest could not be applied to the reply: ${(error as Error).message}.\nThe reply was: ${result.text}`,
    );
    throw mutates
      ? failure.afterWrite(
          'unknown',
          'The outcome of the write is unknown: check before repeating it.',
        )
      : failure;
  }
  if (!hasFailed) return;
  const failure = new CapsmithError(
    'api_error',
    `The API reported a failure${wordsOf(rule, data) || '.'}\nIts reply was: ${result.text}`,
  );
  throw mutates ? failure.afterWrite('unknown', WRITE_REPORTED_FAILED) : failure;
}
