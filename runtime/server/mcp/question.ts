// What a person reads before a high-risk call.
import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import { stringifyJson } from '../../core/json.js';
import { jsonOf } from '../../core/result.js';
import type { Runtime } from '../../runtime.js';

const MAX_VALUE_LENGTH = 10_000;
/** Characters that take no room or reorder the text, and so could hide part of a value. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const escaped = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

export function questionFor(
  { app, secrets }: Runtime,
  id: string,
  input: Record<string, unknown>,
): ElicitRequestFormParams {
  const lines = Object.entries(input).map(([name, value]) => {
    const text = jsonOf(secrets.maskResult({ kind: 'json', text: stringifyJson(value) }));
    const rest =
      text.length > MAX_VALUE_LENGTH
        ? ` … WARNING: ${text.length - MAX_VALUE_LENGTH} more characters are not shown.`
        : '';
    return `${name}: ${text.slice(0, MAX_VALUE_LENGTH)}${rest}`.replace(UNSEEN, escaped);
  });
  return {
    message: [`${app.name} is about to run ${id}, which is high risk.`, ...lines].join('\n'),
    // A field that must be set, because some clients accept an empty form without showing it.
    requestedSchema: {
      type: 'object',
      properties: { confirm: { type: 'boolean', title: `Run ${id}`, default: false } },
      required: ['confirm'],
    },
  };
}
