// MCP_BEARER_TOKEN: `TOKEN [access=LEVEL] [name=NAME]`, comma-separated. A bearer token holds no space, so none is misread.
import { hash, timingSafeEqual } from 'node:crypto';
import { ACCESS_LEVELS, type Access, type Caller, lowerAccess } from '../../core/call.js';
import { listSetting } from '../../core/config/settings.js';
import { CapsmithError } from '../../core/error.js';
import type { Runtime } from '../../runtime.js';

const OPTION = new RegExp(
  `^(?:access=(?<access>${ACCESS_LEVELS.join('|')})|name=(?<name>[\\w.@-]{1,64}))$`,
);

/** Digests are of one length, so a comparison tells nothing of a token's. */
const digestOf = (token: string): Buffer => hash('sha256', token, 'buffer');

function readEntry(
  entry: string,
  index: number,
  entries: string[],
  ceiling: Access,
): { token: string; caller: Caller } {
  const fail = (fault: string): never => {
    throw new CapsmithError('misconfigured', `Token ${index + 1} of MCP_BEARER_TOKEN ${fault}.`);
  };
  const [token = '', ...options] = entry.split(/\s+/);
  if (!/^[!-~]+$/.test(token))
    fail('holds a character that a header cannot carry. Use ASCII letters, digits and punctuation');
  if (OPTION.test(token))
    fail('is an option. Put a space before an option, and commas only between tokens');
  if (entries.slice(0, index).some((earlier) => earlier.split(/\s/, 1)[0] === token))
    fail('is listed twice. List it once');
  const caller: Caller = { name: `token-${index + 1}`, access: ceiling };
  for (const option of options) {
    const { access, name } =
      OPTION.exec(option)?.groups ??
      fail(
        `is followed by something other than access=${ACCESS_LEVELS.join('|')} or name=NAME. Put commas between tokens`,
      );
    if (access) caller.access = lowerAccess(access as Access, caller.access);
    if (name) caller.name = name;
  }
  return { token, caller };
}

/** Gives the look-up of a token's caller, or nothing if no token is set. */
export function readTokens({
  env,
  access,
}: Runtime): ((token: string) => Caller | undefined) | undefined {
  const entries = listSetting(env, 'MCP_BEARER_TOKEN').map((entry, index, all) =>
    readEntry(entry, index, all, access),
  );
  if (entries.length === 0) return undefined;
  const known = entries.map(({ token, caller }) => ({ digest: digestOf(token), caller }));
  return (token) => {
    const digest = digestOf(token);
    // `filter` compares with every token, where `find` would stop at the match.
    return known.filter((each) => timingSafeEqual(each.digest, digest))[0]?.caller;
  };
}
