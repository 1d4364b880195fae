// What a person reads before high-risk calls, and what counts as their yes.
import type { ElicitRequestFormParams, InputRequiredResult } from '@modelcontextprotocol/server';
import type { Call } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import { copyJson, isRecord, stringifyJson } from '../../runtime/core/json.js';

type Subject = Pick<Call, 'id' | 'arguments'>;

/** The key of the question, and of its answer, for a 2026 client. */
export const QUESTION = 'confirmation';
const MAX_VALUE_LENGTH = 10_000;
/** Characters that take no room or reorder the text, and so could hide part of a value. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const escaped = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

function argumentLines({ secrets }: Context, call: Subject): string[] {
  return Object.entries(call.arguments).map(([name, value]) => {
    const text = stringifyJson(secrets.maskData(copyJson(value)));
    const unshown = text.length - MAX_VALUE_LENGTH;
    const rest = unshown > 0 ? ` … WARNING: ${unshown} more characters are not shown.` : '';
    return `${name}: ${text.slice(0, MAX_VALUE_LENGTH)}${rest}`.replace(UNSEEN, escaped);
  });
}

export function questionFor(context: Context, calls: readonly Subject[]): ElicitRequestFormParams {
  const only = calls.length === 1 ? calls[0] : undefined;
  const subject = only ? only.id : `${calls.length} calls`;
  const lines = only
    ? argumentLines(context, only)
    : calls.map((call) => `${call.id} (${argumentLines(context, call).join(', ')})`);
  const title = `${context.app.name} is about to run ${subject}, which ${only ? 'is' : 'are'} high risk.`;
  return {
    message: [title, ...lines].join('\n'),
    // A field that must be set, because some clients accept an empty form without showing it.
    requestedSchema: {
      type: 'object',
      properties: { confirm: { type: 'boolean', title: `Run ${subject}`, default: false } },
      required: ['confirm'],
    },
  };
}

/** The result through which a 2026 client is asked. */
export function inputRequired(
  question: ElicitRequestFormParams,
  requestState: string,
): InputRequiredResult {
  const params = { ...question, mode: 'form' as const };
  return {
    resultType: 'input_required',
    inputRequests: { [QUESTION]: { method: 'elicitation/create', params } },
    requestState,
  };
}

export const isYes = (answer: unknown): boolean =>
  isRecord(answer) &&
  answer.action === 'accept' &&
  isRecord(answer.content) &&
  answer.content.confirm === true;
