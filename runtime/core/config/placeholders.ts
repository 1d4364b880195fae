// A client's entry says `${TOKEN:-}`, and a client that does not fill that in passes it on as it is.
import type { Environment } from '../call.js';

/** The forms of shells and of each client, alone or after a word such as "Bearer". */
const PLACEHOLDER =
  /^\s*(?:\w+ )?(?:\$\{[\w.:-]+?(?::-([^}]*)|:?\?[^}]*)?\}|\{env:\w+\}|\$?\{\{ ?[\w.]+ ?\}\})\s*$/;
/** Left unset, these would give callers more, so their readers refuse the placeholder instead. */
const RESTRICTIONS = ['MCP_ACCESS', 'MCP_DOMAINS'];

export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value);

const UNFILLED = Symbol('unfilled');

/** A placeholder becomes its default, which is nearly always empty and so counts as unset. */
export function clearPlaceholders(env: Environment): Environment {
  const unfilled: string[] = [];
  const entries = Object.entries(env).map(([name, value]) => {
    // A password may start with a dollar, so these two count only with the variable's own name.
    const text = value === `$${name}` || value === `%${name}%` ? `\${${name}}` : value;
    const match = RESTRICTIONS.includes(name) ? null : PLACEHOLDER.exec(text ?? '');
    if (match && !match[1]) unfilled.push(name);
    return [name, match ? (match[1] ?? '') : value];
  });
  return Object.defineProperty(Object.fromEntries(entries), UNFILLED, { value: unfilled });
}

/** Whether the variable is unset because it held a placeholder. */
export const wasPlaceholder = (env: Environment, name: string): boolean =>
  Reflect.get(env, UNFILLED)?.includes(name) ?? false;
