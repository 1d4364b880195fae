// The variables of a server that takes OAuth tokens.
import {
  type Context,
  list,
  optional,
  text,
  type Values,
  type VariableTable,
} from '../../runtime/core/index.js';

export const variables = {
  MCP_OAUTH_ISSUER: {
    group: 'server',
    read: optional(text),
    checksCallers: true,
    about: 'The OAuth issuer whose access tokens the server accepts.',
  },
  MCP_OAUTH_AUDIENCE: {
    group: 'server',
    read: optional(text),
    about: 'The `aud` that those tokens must hold. Without it, that is `MCP_PUBLIC_URL`.',
  },
  MCP_OAUTH_SCOPES: {
    group: 'server',
    read: list,
    default: 'mcp:read,mcp:write,mcp:high',
    about: 'The three scopes that give read, write and high access.',
  },
  MCP_OAUTH_CLIENT_ID: {
    group: 'server',
    read: optional(text),
    about:
      "This server's own client at that issuer, by which a person in a browser shows who they are.",
  },
  MCP_OAUTH_CLIENT_SECRET: {
    group: 'server',
    read: optional(text),
    secret: true,
    about: "That client's secret.",
  },
} as const satisfies VariableTable;

export type Settings = Values<typeof variables>;

/** Begins the name of a caller who has a token of the issuer. */
export const ISSUER_CALLER = 'oauth:';

export const getIssuerSettings = ({ config }: Context): Settings =>
  config as Context['config'] & Settings;
