// Finds the envelope in which a document's successful replies may tell of a failure.

import { rankByCount } from '../../runtime/core/collections.js';
import type { FailureRule } from '../../runtime/core/declarations.js';
import type { ApiDocument, Field } from '../openapi/document.js';

/** `serve` asks at start-up, so only so many operations are looked at. */
const SAMPLE_SIZE = 48;
/** In a few replies alone, such a field is data: that a build failed, or a check did not pass. */
const MIN_SHARE = 0.6;

const SAYS_SUCCESS = /^(?:ok|success|succeeded|is_?success(?:ful)?)$/i;
const SAYS_FAILURE = /^(?:failed|is_?error|has_?errors?)$/i;
const VERDICT = /^(?:status|stat|result|response|outcome)$/i;
const ERROR_CODE = /^(?:errcode|errno|ret_?code)$/i;
const GOOD = /^(?:ok|success)$/i;
const BAD = /^(?:errors?|fail|failed|failure|nok|ko)$/i;
const MESSAGE =
  /^(?:errors?|error_?(?:message|msg|description)|errmsg|ret_?msg|messages?|msg|mensaje|reason|description)$/i;

function conditionOn({ name, choices }: Field): string | undefined {
  if (SAYS_SUCCESS.test(name)) return `${name} == \`false\``;
  if (SAYS_FAILURE.test(name)) return `${name} == \`true\``;
  if (ERROR_CODE.test(name)) return `type(${name}) == 'number' && ${name} != \`0\``;
  const values = VERDICT.test(name) ? choices() : [];
  const bad = [...new Set(values.filter((value) => BAD.test(value)))];
  // With any further value, such as "running", it is the state of a job.
  const isVerdict = values.every((value) => GOOD.test(value) || BAD.test(value));
  if (!isVerdict || bad.length === 0 || !values.some((value) => GOOD.test(value))) return undefined;
  return bad.map((value) => `${name} == '${value}'`).join(' || ');
}

const countEach = (lists: string[][]): [string, number][] =>
  rankByCount(lists.flatMap((list) => [...new Set(list)]));

export function suggestFailure({ operations }: ApiDocument): FailureRule | undefined {
  const stride = Math.ceil(operations.length / SAMPLE_SIZE);
  const replies = operations
    .filter((_, index) => index % stride === 0)
    .map((operation) => operation.replyFields())
    .filter((fields) => fields.length > 0);
  // A reply with an id of its own is a record, and its fields are data.
  const envelopes = replies.filter((fields) => !fields.some(({ name }) => name === 'id'));
  const [[when, count] = ['', 0]] = countEach(
    envelopes.map((fields) => fields.flatMap((field) => conditionOn(field) ?? [])),
  );
  if (!when || count < replies.length * MIN_SHARE) return undefined;
  const named = countEach(
    envelopes.map((fields) => fields.map(({ name }) => name).filter((name) => MESSAGE.test(name))),
  ).flatMap(([name, times]) => (times >= count / 2 ? name : []));
  // A document often gives the fields of a success alone.
  return { when, message: (named.length > 0 ? named : ['error', 'message']).join(' || ') };
}
