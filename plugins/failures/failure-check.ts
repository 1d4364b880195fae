// Turns a 2xx reply that the manifest calls a failure into an error.

import {
  CapsmithError,
  type FailureRule,
  getData,
  jsonResult,
  mapItems,
  parseIfJson,
  type Result,
  stringifyJson,
  toJsonText,
} from '../../runtime/core/index.js';
import { type Jmespath, loadJmespath } from '../filters/index.js';

const WRITE_REPORTED_FAILED =
  'The write reached the API, which says that it failed. Check that no part of it was done before repeating it.';

/** Old servers label their JSON as HTML or plain text, and fail in it all the same. */
const readData = (result: Exclude<Result, { kind: 'bytes' }>): unknown =>
  result.kind === 'json' ? result.data : parseIfJson(result.text);

function readMessage(
  { message }: FailureRule,
  data: unknown,
  { compileFilter, isTruthy }: Jmespath,
): string {
  try {
    const words = message ? compileFilter(message)(data) : null;
    if (!isTruthy(words)) return '';
    return `: ${typeof words === 'string' ? words : stringifyJson(words)}`;
  } catch {
    // The whole reply follows, so nothing is lost.
    return '';
  }
}

/** A file and an empty reply have no envelope, so they are never judged. */
function assertNoFailure(
  result: Result,
  rule: FailureRule,
  mutates: boolean,
  jmespath: Jmespath,
): void {
  if (result.kind === 'bytes' || getData(result) === null) return;
  const data = readData(result);
  const quote = (): string => (result.kind === 'text' ? result.text : toJsonText(result));
  let hasFailed: boolean;
  try {
    hasFailed = jmespath.isTruthy(jmespath.compileFilter(rule.when)(data));
  } catch (error) {
    const failure = new CapsmithError(
      'misconfigured',
      `failure.when in the manifest could not be applied to the reply: ${(error as Error).message}.\nThe reply was: ${quote()}`,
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
    `The API reported a failure${readMessage(rule, data, jmespath) || '.'}\nIts reply was: ${quote()}`,
  );
  throw mutates ? failure.afterWrite('unknown', WRITE_REPORTED_FAILED) : failure;
}

export async function checkReply(
  result: Result,
  rule: FailureRule,
  mutates: boolean,
): Promise<Result> {
  const jmespath = await loadJmespath();
  if (!result.items) assertNoFailure(result, rule, mutates, jmespath);
  // The rule is written for the whole list, so each item of a stream is judged as a list of one.
  return mapItems(result, (item) => {
    assertNoFailure(jsonResult([getData(item)]), rule, mutates, jmespath);
    return item;
  });
}
