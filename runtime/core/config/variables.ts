// Every variable that the runtime reads. The typed config, `doctor` and the manual all come from
// this table, so run `npm run docs` after a change.
// An app's own variables, such as its address and credentials, are in its manifest.
import { ACCESS_LEVELS } from '../call.js';
import { choice, flag, integer, list, optional, type Reader, text } from './readers.js';

export type Group = 'api' | 'callers' | 'server' | 'records' | 'limits' | 'process';

export interface Variable<Value = unknown> {
  group: Group;
  read: Reader<Value>;
  /** Written as a user would write it. */
  default?: string;
  /** One sentence for the manual. */
  about: string;
  /** Only a server reads it, so a value that is meant for another program stops no command. */
  serverOnly?: true;
  /** It is masked, and `doctor` does not show it. */
  secret?: true;
  /** A web server can tell who is calling once this is set, or has this value. */
  checksCallers?: true | string;
  /** Convention also spells it in lower case, and that spelling wins. */
  anyCase?: true;
  /** It names a file or folder, so a client's entry gets it as an absolute path. */
  isPath?: true;
  /** A desktop bundle offers it as a setting of this type. */
  desktop?: 'string' | 'directory';
}

export type VariableTable = Readonly<Record<string, Variable>>;

const MEBIBYTE = 1024 * 1024;
const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_STRING_LENGTH = 2 ** 29 - 24;

export const VARIABLES = {
  HTTP_PROXY: {
    group: 'api',
    read: optional(text),
    anyCase: true,
    secret: true,
    about: 'The proxy for requests to the API.',
  },
  HTTPS_PROXY: {
    group: 'api',
    read: optional(text),
    anyCase: true,
    secret: true,
    about: 'The proxy for HTTPS requests, if it differs from `HTTP_PROXY`.',
  },
  NO_PROXY: {
    group: 'api',
    read: optional(text),
    anyCase: true,
    about: 'The hosts that are reached without a proxy, comma-separated.',
  },
  API_RETRIES: {
    group: 'api',
    read: integer(0, 10),
    default: '2',
    about: 'How often a read is tried again after a passing fault.',
  },
  CALL_TIMEOUT_SECONDS: {
    group: 'api',
    read: optional(integer(1, 86_400)),
    about:
      "The deadline of each call whose capability sets none. Without it, that is the API's `timeoutSeconds`, or 30.",
  },

  MCP_ACCESS: {
    group: 'callers',
    read: choice(ACCESS_LEVELS),
    default: 'write',
    desktop: 'string',
    about: 'The most that any caller may do, on every surface: `read`, `write` or `high`.',
  },
  MCP_DOMAINS: {
    group: 'callers',
    read: list,
    about: 'The domains to offer, comma-separated. The others then do not exist on any surface.',
  },
  MAX_RESULT_CHARACTERS: {
    group: 'callers',
    read: integer(1000),
    default: '40000',
    serverOnly: true,
    about: 'The length at which an MCP result is cut.',
  },
  MCP_CONFIRMATION_SECONDS: {
    group: 'callers',
    read: integer(1, 86_400),
    default: '300',
    serverOnly: true,
    about: 'How long a person has to answer a question in their MCP client.',
  },

  TRANSPORT: {
    group: 'server',
    read: choice(['stdio', 'streamable-http', 'http', 'sse']),
    default: 'stdio',
    serverOnly: true,
    about: '`stdio`, `streamable-http` (also spelt `http`) or `sse`.',
  },
  HOST: {
    group: 'server',
    read: (value) => value.replace(/^\[(.*)\]$/, '$1'),
    default: '127.0.0.1',
    serverOnly: true,
    about: 'The address on which a web transport listens.',
  },
  PORT: {
    group: 'server',
    read: integer(0, 65_535),
    default: '8000',
    serverOnly: true,
    about: 'The port on which it listens. `0` takes a free one.',
  },
  MCP_PUBLIC_URL: {
    group: 'server',
    read: optional(text),
    about: 'The address that clients use, through any balancer.',
  },
  MCP_ALLOWED_HOSTS: {
    group: 'server',
    read: list,
    about: 'Further host names that the server answers to, comma-separated.',
  },
  MCP_ALLOWED_ORIGINS: {
    group: 'server',
    read: list,
    about: 'The web pages that may call the server from a browser, comma-separated.',
  },
  MCP_BEARER_TOKEN: {
    group: 'server',
    read: list,
    secret: true,
    checksCallers: true,
    about: 'The tokens that the server accepts, comma-separated.',
  },
  SHUTDOWN_TIMEOUT_MS: {
    group: 'server',
    read: integer(1, MAX_TIMER_MS),
    default: '60000',
    serverOnly: true,
    about: 'How long a stopping server waits for the calls in flight.',
  },

  AUDIT_LOG: {
    group: 'records',
    read: optional(text),
    isPath: true,
    about:
      'The file of the audit log, or `stderr`. Without it, only a server writes one, to stderr.',
  },
  AUDIT_ARGUMENTS: {
    group: 'records',
    read: flag,
    default: 'false',
    about: "Whether the audit log holds each call's arguments, masked.",
  },
  AUDIT_READS: {
    group: 'records',
    read: flag,
    default: 'false',
    about: 'Whether the audit log holds every read too.',
  },
  STORE_URL: {
    group: 'records',
    read: optional(text),
    secret: true,
    about:
      "Where sign-ins, approvals and rate counts are kept: a `file:` folder, or a `redis:` server that replicas share. Without it, that is the user's data folder.",
  },
  STORE_KEY: {
    group: 'records',
    read: optional(text),
    secret: true,
    about:
      'The secret that encrypts sign-ins and approvals in the store. It is needed with `redis:`.',
  },

  MAX_CALLS_IN_FLIGHT: {
    group: 'limits',
    read: integer(1),
    default: '512',
    about: 'How many calls may run at once. One web caller gets at most three quarters of them.',
  },
  MAX_CALLS_PER_MINUTE: {
    group: 'limits',
    read: optional(integer(1)),
    about: 'How many calls each caller may make in a minute. Without it, there is no such limit.',
  },
  MAX_API_CONNECTIONS: {
    group: 'limits',
    read: integer(1),
    default: '64',
    about: 'How many connections are opened to one origin.',
  },
  MAX_REPLY_BYTES: {
    group: 'limits',
    read: integer(1),
    default: `${64 * MEBIBYTE}`,
    about: 'The size of one reply from the API, after decompression.',
  },
  MAX_FILE_BYTES: {
    group: 'limits',
    read: integer(1),
    default: `${16 * 1024 * MEBIBYTE}`,
    about: 'The size of one download that the CLI or `MCP_FILES_DIR` streams to disk.',
  },
  REPLY_MEMORY_BYTES: {
    group: 'limits',
    read: integer(1),
    default: `${64 * MEBIBYTE}`,
    about:
      'How many bytes of large replies may be held at once. Past it, they are read one at a time.',
  },
  MAX_REQUEST_BYTES: {
    group: 'limits',
    read: integer(1, MAX_STRING_LENGTH),
    default: `${100 * MEBIBYTE}`,
    serverOnly: true,
    about: 'The size of one request to the server. The default fits a file of 70 MB in base64.',
  },
  MAX_RECEIVE_MS: {
    group: 'limits',
    read: integer(1, 3_600_000),
    default: '120000',
    serverOnly: true,
    about: 'How long a caller may take to send a request.',
  },

  ENV_FILE: {
    group: 'process',
    read: optional(text),
    isPath: true,
    about: "The file of variables to read, in place of the project's `.env`.",
  },
  NODE_EXTRA_CA_CERTS: {
    group: 'process',
    read: optional(text),
    isPath: true,
    about: "A PEM file of further certificate authorities to trust, such as your company's.",
  },
  NODE_USE_SYSTEM_CA: {
    group: 'process',
    read: optional(text),
    about: "`1` makes a recent Node trust the system's certificate authorities too.",
  },
  SSL_CERT_FILE: {
    group: 'process',
    read: optional(text),
    isPath: true,
    about: "The system's file of certificate authorities, where Node uses OpenSSL's.",
  },
  SSL_CERT_DIR: {
    group: 'process',
    read: optional(text),
    about: 'The same, as a folder.',
  },
  XDG_DATA_HOME: {
    group: 'process',
    read: optional(text),
    about: "The user's data folder on Linux, which holds the default store.",
  },
} as const satisfies VariableTable;
