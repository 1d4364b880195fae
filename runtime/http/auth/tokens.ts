// MCP_BEARER_TOKEN: `TOKEN [access=LEVEL] [name=NAME] [groups=A+B]`, comma-separated. A bearer token
// holds no space, so none is misread.
import { sha256 } from '../../core/bytes.js';
import {
  ACCESS_LEVELS,
  type Access,
  type Caller,
  LOCAL_CALLER,
  lowerAccess,
} from '../../core/call.js';
import type { Config } from '../../core/config/config.js';
import { CapsmithError } from '../../core/error.js';
import type { PastCaller, Rights } from '../../core/rights.js';

const NAME = String.raw`[\w.@-]{1,64}`;
const OPTION = new RegExp(
  `^(?:access=(?<access>${ACCESS_LEVELS.join('|')})|name=(?<name>${NAME})|groups=(?<groups>${NAME}(?:\\+${NAME})*))$`,
);
const ID_PREFIX = 'token:';

interface Entry {
  token: string;
  caller: Caller;
}

async function readEntry(index: number, config: Config): Promise<Entry> {
  const fail = (fault: string): never => {
    throw new CapsmithError('misconfigured', `Token ${index + 1} of MCP_BEARER_TOKEN ${fault}.`);
  };
  const entries = config.MCP_BEARER_TOKEN.map((entry) => entry.split(/\s+/));
  const [token = '', ...options] = entries[index] ?? [];
  if (!/^[!-~]+$/.test(token))
    fail('holds a character that a header cannot carry. Use ASCII letters, digits and punctuation');
  if (OPTION.test(token))
    fail('is an option. Put a space before an option, and commas only between tokens');
  if (entries.findIndex(([other]) => other === token) < index)
    fail('is listed twice. List it once');
  const caller: Caller = { name: `token-${index + 1}`, access: config.MCP_ACCESS };
  for (const option of options) {
    const { access, name, groups } =
      OPTION.exec(option)?.groups ??
      fail(
        `is followed by something other than access=${ACCESS_LEVELS.join('|')}, name=NAME or groups=A+B. Put commas between tokens`,
      );
    if (access) caller.access = lowerAccess(access as Access, caller.access);
    if (name === LOCAL_CALLER)
      fail(`has the name "${name}", which stands for the person at this machine. Choose another`);
    if (name) caller.name = name;
    if (groups) caller.groups = [...(caller.groups ?? []), ...groups.split('+')];
  }
  return { token, caller: { ...caller, id: ID_PREFIX + (await sha256(token)).slice(0, 16) } };
}

/** Takes a time that depends on the length of `given` alone. Web Crypto has no such comparison. */
function isSameSecret(given: string, known: string): boolean {
  let difference = given.length ^ known.length;
  for (let index = 0; index < given.length; index++)
    difference |= given.charCodeAt(index) ^ known.charCodeAt(index % known.length);
  return difference === 0;
}

export const listTokens = (config: Config): Promise<Entry[]> =>
  Promise.all(config.MCP_BEARER_TOKEN.map((_, index) => readEntry(index, config)));

/** `filter` compares with every token, where `find` would stop at the match. */
export const findListedCaller = (entries: Entry[], given: string): Caller | undefined =>
  entries.filter(({ token }) => isSameSecret(given, token))[0]?.caller;

/** A caller that was recorded with no id is known only by its name. */
export function findListedRights(
  entries: Entry[],
  { name, id }: PastCaller,
): Rights | 'revoked' | undefined {
  const hadToken = id
    ? id.startsWith(ID_PREFIX)
    : name !== LOCAL_CALLER && new RegExp(`^${NAME}$`).test(name);
  if (!hadToken || entries.length === 0) return undefined;
  const found = entries.find(({ caller }) =>
    id ? caller.id === id : caller.name === name,
  )?.caller;
  return found ? { access: found.access, groups: found.groups ?? [] } : 'revoked';
}
