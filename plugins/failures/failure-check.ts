// Turns a 2xx reply that the manifest calls a failure into an error.
import {
  CapsmithError,
  type FailureRule,
  getData,
  mapItems,
  parseIfJson,
  type Result,
  stringifyJson,
} from '../../runtime/core/index.js';
import { type Jmespath, loadJmespath } from '../filters/index.js';

const WRITE_REPORTED_FAILED =
  'The write reached the API, which says that it failed. Check that no part of it was done before repeating it.';

const show = (value: unknown): string => (typeof value === 'string' ? value : stringifyJson(value));

function findFailure(
  reply: unknown,
  { when, message }: FailureRule,
  { compileFilter, isTruthy }: Jmespath,
): CapsmithError | undefined {
  // Old servers label their JSON as HTML or plain text, and fail in it all the same.
  const data = typeof reply === 'string' ? parseIfJson(reply) : reply;
  try {
    if (!isTruthy(compileFilter(when)(data))) return undefined;
  } catch (error) {
    return new CapsmithError(
      'misconfigured',
      `failure.when in the manifest could not be applied to the reply: ${(error as Error).message}.\nThe reply was: ${show(reply)}`,
    );
  }
  let words: unknown = null;
  try {
    if (message) words = compileFilter(message)(data);
  } catch {
    // The whole reply follows, so nothing is lost.
  }
  const cause = isTruthy(words) ? `: ${show(words)}` : '.';
  return new CapsmithError(
    'api_error',
    `The API reported a failure${cause}\nIts reply was: ${show(reply)}`,
  );
}

export async function checkReply(
  result: Result,
  rule: FailureRule,
  mutates: boolean,
): Promise<Result> {
  const jmespath = await loadJmespath();
  const check = (reply: unknown): void => {
    const failure = findFailure(reply, rule, jmespath);
    if (!failure) return;
    const note = failure.code === 'api_error' ? WRITE_REPORTED_FAILED : undefined;
    throw mutates ? failure.afterWrite('unknown', note) : failure;
  };
  // A file and an empty reply have no envelope, so they are never judged.
  if (!result.items && result.kind !== 'bytes' && getData(result) !== null) check(getData(result));
  // The rule is written for the whole list, so each item of a stream is judged as a list of one.
  return mapItems(result, (item) => {
    check([getData(item)]);
    return item;
  });
}
