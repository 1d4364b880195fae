// MCP_BEARER_TOKEN: `TOKEN [access=LEVEL] [name=NAME]`, comma-separated. A bearer token holds no
// space, so none is misread.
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
import type { Standing } from '../../core/handler.js';

const NAME = String.raw`[\w.@-]{1,64}`;
const OPTION = new RegExp(
  `^(?:access=(?<access>${ACCESS_LEVELS.join('|')})|name=(?<name>${NAME}))$`,
);
const ID_PREFIX = 'token:';
const FINGERPRINT_LENGTH = 16;

interface Entry {
  token: string;
  caller: Caller;
}

function readEntry(entry: string, index: number, entries: string[], ceiling: Access): Entry {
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
    if (name === LOCAL_CALLER)
      fail(`has the name "${name}", which stands for the person at this machine. Choose another`);
    if (name) caller.name = name;
  }
  return { token, caller };
}

/** Takes a time that depends on the length of `given` alone. Web Crypto has no such comparison. */
function isSameSecret(given: string, known: string): boolean {
  let difference = given.length ^ known.length;
  for (let index = 0; index < given.length; index++)
    difference |= given.charCodeAt(index) ^ known.charCodeAt(index % known.length);
  return difference === 0;
}

export class ListedTokens {
  readonly #entries: Entry[];

  private constructor(entries: Entry[]) {
    this.#entries = entries;
  }

  static async read({ MCP_BEARER_TOKEN, MCP_ACCESS }: Config): Promise<ListedTokens> {
    const entries = MCP_BEARER_TOKEN.map((entry, index, all) =>
      readEntry(entry, index, all, MCP_ACCESS),
    );
    for (const { token, caller } of entries)
      caller.id = ID_PREFIX + (await sha256(token)).slice(0, FINGERPRINT_LENGTH);
    return new ListedTokens(entries);
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  callerOf(given: string): Caller | undefined {
    // `filter` compares with every token, where `find` would stop at the match.
    return this.#entries.filter(({ token }) => isSameSecret(given, token))[0]?.caller;
  }

  /** A caller that was recorded with no id is known only by its name. */
  standingOf({ name, id }: Pick<Caller, 'name' | 'id'>): Standing {
    const hadToken = id
      ? id.startsWith(ID_PREFIX)
      : name !== LOCAL_CALLER && new RegExp(`^${NAME}$`).test(name);
    if (!hadToken || this.isEmpty) return 'unknown';
    const found = this.#entries.find(({ caller }) =>
      id ? caller.id === id : caller.name === name,
    );
    return found?.caller.access ?? 'revoked';
  }
}
