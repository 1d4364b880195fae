// The variables of a shared server that signs its callers in.
import {
  choice,
  flag,
  integer,
  list,
  optional,
  type Values,
  type VariableTable,
} from '../../runtime/core/index.js';

export const variables = {
  MCP_SIGN_IN: {
    group: 'server',
    read: optional(choice(['api', 'connect'])),
    checksCallers: 'api',
    about:
      "`api` signs each web caller in through the API's OAuth. `connect` only lets callers that the server already knows connect their accounts.",
  },
  MCP_SIGN_IN_ALLOW: {
    group: 'server',
    read: list,
    about:
      'Who may sign in, comma-separated: user names, verified email addresses, `@domain` or `id:ID`. Without it, anyone with an account at the API may.',
  },
  MCP_SIGN_IN_TRUST_EMAILS: {
    group: 'server',
    read: flag,
    default: 'false',
    serverOnly: true,
    about: 'Set `true` if the provider verifies every address, but does not say so.',
  },
  MCP_SIGN_IN_TOKEN_SECONDS: {
    group: 'server',
    read: integer(1, 86_400),
    default: '3600',
    serverOnly: true,
    about: "How long the server's own access tokens last.",
  },
  MCP_CLIENT_DOCUMENTS: {
    group: 'server',
    read: flag,
    default: 'true',
    serverOnly: true,
    about:
      'Whether a client may sign in by its ID document. Set `false` where the server cannot reach the internet.',
  },
} as const satisfies VariableTable;

export type Settings = Values<typeof variables>;

/** Begins the `id` of a caller who signed in. Its grant's id follows. */
export const GRANT_CALLER = 'sign-in:';
/** Begins that caller's name. */
export const SIGNED_IN_NAME = 'api:';
