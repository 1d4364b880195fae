// What generated code declares and the runtime acts on. Everything here is plain data.

/** JSON Schema 2020-12. A `$ref` is always `#/$defs/NAME`, which names a shared definition. */
export interface JsonSchema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  title?: string;
  description?: string;
  enum?: unknown[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
  patternProperties?: Record<string, JsonSchema>;
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Record<string, JsonSchema>;
  items?: JsonSchema;
  prefixItems?: JsonSchema[];
  allOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  /** Marks the `{base64, filename?, contentType?}` object that stands for a file. */
  'x-file'?: true;
  [keyword: string]: unknown;
}

export type Surface = 'mcp' | 'cli' | 'http' | 'service';
export type Risk = 'normal' | 'high';

/**
 * A value that the manifest fixes and callers never see. A variable's value is masked unless
 * `secret` is false.
 */
export type FixedValue = { value: unknown } | { variable: string; secret?: boolean };

export interface CredentialVariable {
  name: string;
  /** What it holds, in words for `init` and `doctor`. */
  purpose: string;
  secret: boolean;
  /** The app obtains the credential by itself once all that have this mark are set. */
  obtains?: boolean;
}

interface CredentialBase {
  /** All that it reads. The generator adds them, so that the runtime need not know each type. */
  variables?: CredentialVariable[];
  /** Holds the secret. For `oauth2` that is a ready access token, which wins over the grant. */
  variable: string;
  /** Text put before the secret. For `bearer` it replaces "Bearer ". */
  prefix?: string;
}

export type Grant =
  'client_credentials' | 'password' | 'refresh_token' | 'authorization_code' | 'device_code';

/** Its URLs may be relative to the API's base URL. */
export interface OAuthCredential extends CredentialBase {
  type: 'oauth2';
  /**
   * Absent means `client_credentials`. With either of the two URLs below, people can sign in too.
   */
  grant?: Grant;
  authorizationUrl?: string;
  deviceAuthorizationUrl?: string;
  tokenUrl?: string;
  /** OpenID Connect metadata, which names the endpoints that are not given here. */
  discoveryUrl?: string;
  /** Whether the user wrote one of those two. What only the document names is given no secret. */
  tokenUrlChosen?: boolean;
  revocationUrl?: string;
  /** Says who is signed in. `id` and `name` are JMESPath expressions over its reply. */
  userInfo?: { url: string; id?: string; name?: string };
  /** Where `login` listens, for a provider that takes no other port than the registered one. */
  redirectUri?: string;
  scopes?: string[];
  /** Those of `scopes` that read access needs, where that is not all of them. */
  readScopes?: string[];
  /** Further parameters of the request that starts a grant, such as `audience`. */
  params?: Record<string, string>;
  clientIdVariable: string;
  clientSecretVariable: string;
  usernameVariable?: string;
  passwordVariable?: string;
  refreshTokenVariable?: string;
}

/** A token against cross-site requests, which a session must send back. */
export interface Csrf {
  from: 'cookie' | 'header' | 'html' | 'json';
  /**
   * Of the cookie, the header, or the page's `input` or `meta`. For `json`, a JMESPath expression.
   */
  name: string;
  /** A path to GET for it, before the login and after it. */
  page?: string;
  /** The request header and the body field that carry it. */
  header?: string;
  field?: string;
}

/** Its variable holds a ready token, or ready cookies, which win over the login. */
export interface SessionCredential extends CredentialBase {
  type: 'session';
  /** The login's method, and its path below the base URL. */
  method: string;
  path: string;
  encoding: 'form' | 'json';
  /** What the login sends, each with the keys that lead to it. */
  values: { path: string[]; fixed: FixedValue }[];
  /** JMESPath over the login's reply. Without `in` and `name`, it is sent as a bearer token. */
  token?: string;
  in?: 'header' | 'query' | 'cookie' | 'path' | 'body';
  name?: string;
  csrf?: Csrf;
  /** JMESPath that is true of a reply which says that the session has ended. */
  expiredWhen?: string;
}

/** Its variable holds the secret access key. */
export interface AwsCredential extends CredentialBase {
  type: 'aws';
  service: string;
  region?: string;
  regionVariable: string;
  accessKeyIdVariable: string;
  sessionTokenVariable: string;
}

/** Its variable holds the private key, unless the certificate's file does. */
export interface CertificateCredential extends CredentialBase {
  type: 'certificate';
  certificateVariable: string;
  passphraseVariable: string;
}

export type Credential =
  | (CredentialBase & { type: 'bearer' | 'basic' })
  /** With `in: 'path'`, `name` is the template's placeholder. With `in: 'body'` it is a field. */
  | (CredentialBase & {
      type: 'key';
      in: 'header' | 'query' | 'cookie' | 'path' | 'body';
      name: string;
    })
  | OAuthCredential
  | SessionCredential
  | AwsCredential
  | CertificateCredential;

/**
 * Alternatives, best first. Each lists the credentials that go out together; `[]` as a whole means
 * none is sent.
 */
export type Security = string[][];

/** Which 2xx replies are really failures. Both are JMESPath expressions over the reply. */
export interface FailureRule {
  when: string;
  /** The API's own words for what went wrong. */
  message?: string;
}

export interface Api {
  /** `BASE_URL` for the main API. */
  baseUrlVariable: string;
  /** The address that the user chose in the manifest. The variable wins over it. */
  baseUrl?: string;
  /** The document's own servers, with their variables filled in. Nobody chose these. */
  servers?: string[];
  /** A server in the document, mapped to the address that the user chose for it. */
  serverMap?: Record<string, string>;
  credentials: Record<string, Credential>;
  security: Security;
  headers?: Record<string, FixedValue>;
  /** The deadline of a call whose capability sets none. The main API's also holds for handlers. */
  timeoutMs?: number;
  /** The request header in which a web caller may bring the main credential. */
  callerCredentialHeader?: string;
  /** A web caller who brings none uses the server's credential. Without it, they are refused. */
  callerCredentialFallback?: boolean;
  failure?: FailureRule;
  /** The encoding of requests, and of replies that name none. Absent means UTF-8. */
  charset?: string;
}

/**
 * How a value is written, in OpenAPI's terms. An absent key has OpenAPI's default for its location.
 */
export interface Serialisation {
  style?:
    | 'simple'
    | 'label'
    | 'matrix'
    | 'form'
    | 'spaceDelimited'
    | 'pipeDelimited'
    | 'tabDelimited'
    | 'deepObject'
    | 'cookie';
  explode?: boolean;
  allowReserved?: boolean;
  /**
   * The form of a path value that spans segments and so keeps its slashes, such as `racks/*`.
   * `*` is one segment, and `**` one or more.
   */
  segments?: string;
  /** What joins the items of each list within a list, outermost first. */
  itemDelimiters?: string[];
  /** A content-typed parameter's media type, or a multipart field's. */
  contentType?: string;
}

export type Location = 'path' | 'query' | 'querystring' | 'header' | 'cookie' | 'body';

/** One value on the wire. It comes from `argument`, or else from `fixed`. */
export interface Parameter extends Serialisation {
  in: Location;
  /**
   * The wire name. In the body it is a top-level property; `''` there means the whole body, or the
   * rest of it beside named properties.
   */
  name: string;
  argument?: string;
  fixed?: FixedValue;
}

export interface Body {
  contentType: string;
  encoding: 'json' | 'form' | 'multipart' | 'text' | 'bytes';
  /** A required body goes out even when the caller gives none of its fields. */
  required?: boolean;
  /** The API also takes multipart/form-data, which a call that holds a file uses instead. */
  multipartForFiles?: boolean;
  /** The media types of the first parts, where a multipart body is a list. */
  partTypes?: string[];
  /** The media types of a PATCH, where they differ in meaning. */
  patchTypes?: string[];
}

/** How a successful reply is read. */
export interface ReplySettings {
  /** Gives the reply as data. JSON Lines and events that are labelled as such need no setting. */
  format?: 'csv' | 'xml' | 'lines' | 'events';
  /** Of CSV. Without it, the first row shows which it is. */
  delimiter?: string;
  /** The XML elements that are a list even when there is one. */
  lists?: string[];
  /** Headers to show beside the usual ones, in lower case. */
  headers?: string[];
}

export interface Endpoint {
  /** A key of `App.apis`. */
  api: string;
  /** In upper case. */
  method: string;
  /** The template, in which every placeholder is a plain `{name}`. */
  path: string;
  /** The operation's own server, where it has one. */
  server?: string;
  parameters: Parameter[];
  body?: Body;
  accept?: string;
  reply?: ReplySettings;
  /** Replaces the API's. */
  security?: Security;
}

/**
 * `items`, `next`, `more` and `total` are JMESPath expressions over a reply. Without `items` the
 * list is looked for. A link that has neither `next` nor `nextHeader` is in the Link header.
 */
export type Paging = {
  items?: string;
  more?: string;
  /** `false` ignores the total that a reply gives under one of the usual names. */
  total?: string | false;
  totalHeader?: string;
  /** What the API answers past its last page, if not an empty list. */
  end?: 404 | 'empty';
} & (
  | { style: 'link'; next?: string; nextHeader?: string }
  | { style: 'cursor'; argument: string; next?: string; nextHeader?: string; alone?: boolean }
  | { style: 'offset'; argument: string; first?: number }
  | { style: 'page'; argument: string; first?: number }
);

export interface Flags {
  mutates: boolean;
  risk: Risk;
  destructive: boolean;
  idempotent: boolean;
}

/** An exposed capability. Hidden ones are never declared to the runtime. */
export interface Capability extends Flags {
  id: string;
  /** It comes from a document. As a write, it waits until someone has allowed it. */
  imported?: true;
  /** Absent means all four. `handler` lets the app's own handlers call what is not on `mcp`. */
  surfaces?: (Surface | 'handler')[];
  /** Why it is high risk, as a sentence for the person who is asked. */
  riskReason?: string;
  /** Keeps a write at its declared risk when its arguments ask for deletion. */
  trustsArguments?: boolean;
  timeoutMs?: number;
  /** The full schema: an object whose properties are the arguments. */
  input: JsonSchema;
  /** Fills in the defaults of optional values too. Without it, those are left to the API. */
  applyDefaults?: boolean;
  /**
   * `strict` takes the schema at its word, and `off` leaves values to the API. Without either, what
   * documents often get wrong does not block a call.
   */
  validation?: 'strict' | 'off';
  /** Reply fields that no caller sees: names at any depth, or the ends of paths. */
  withhold?: string[];
  /** Fields that hold credentials, which agents see only in a call that a person confirmed. */
  credentialFields?: string[];
  /** Fields that agents see even though they look like credentials. */
  reveal?: string[];
  /** For a write: the read of the record at its address, or of the nearest one above that. */
  reader?: string;
  isReadAbove?: true;
  /** For a PUT or a PATCH whose address also has a GET. `allowErase` is that argument's name. */
  edit?: {
    allowErase: string;
    replaces?: false;
    mergedLists?: Record<string, string>;
    replyFields?: string[];
  };
  /** The kinds of patch among which `argument` chooses. One that is not of fields goes in `body`. */
  patch?: { argument: string; body: string; types: string[] };
  /** The argument by which the API knows a repeated write. */
  idempotencyKey?: string;
  /** Absent for a handler. */
  endpoint?: Endpoint;
  paging?: Paging;
  /** Replaces the rule of each API that it calls. */
  failure?: FailureRule | false;
}

/** An operation of an API. In its path, `{**}` spans segments. A hidden or excluded one has no id. */
export type Route = Pick<Endpoint, 'api' | 'method' | 'path'> & { id?: string };

export interface Tool {
  /** The capability's id, which is not sent to clients. */
  id: string;
  risk: Risk;
  name: string;
  title: string;
  description: string;
  inputSchema: JsonSchema;
  annotations: { readOnlyHint: boolean; destructiveHint: boolean; idempotentHint: boolean };
}

export type ValueType =
  'string' | 'integer' | 'number' | 'boolean' | 'object' | 'array' | 'null' | 'file';

export interface CommandArgument {
  argument: string;
  /** Without the leading dashes. */
  flag: string;
  alias?: string;
  /** What the value may be. Empty means any JSON. */
  types: ValueType[];
  /** Whether a value of another type is passed on too, since the schema is in doubt. */
  isLoose?: boolean;
  /** What a list's items may be. */
  items?: ValueType[];
  required?: boolean;
  description?: string;
  choices?: string[];
}

export interface Command {
  id: string;
  /** For example `database choice-usage get`. */
  path: string;
  summary: string;
  description?: string;
  /** Argument names, in order. */
  positional: string[];
  arguments: CommandArgument[];
  /** What follows the command path in a working call. */
  example: string;
}

/** One capability as search sees it. */
export interface SearchEntry {
  id: string;
  summary: string;
  description: string;
  mutates: boolean;
  risk: Risk;
  /** The required arguments, each with its type. */
  required: Record<string, string>;
  /** Words of the path, the operationId and the tags. */
  names: string;
  /** Words of the arguments. */
  takes: string;
  /** Words for what comes back. */
  returns: string;
  /** For each identifier that it takes, the kinds of thing that it may identify. */
  needs?: string[][];
  /** The same for those that a write can do without. */
  mayNeed?: string[][];
  /**
   * The kinds of thing whose identifiers it returns: 1 for its main result, less for what comes
   * along.
   */
  yields?: Record<string, number>;
  /** Whether it finds things from free text, such as a name. */
  findsByName?: boolean;
  deprecated?: boolean;
}

/** Asks `GET {url}/{token}` before any call. */
export interface Gate {
  urlVariable: string;
  /** Used when the variable is unset. `{NAME}` stands for a variable. */
  defaultUrl?: string;
  tokenVariable: string;
  /** The top-level fields that a valid answer holds, compared strictly. */
  expect: Record<string, string | number | boolean>;
  cacheSeconds: number;
  timeoutMs: number;
}

/** A JSON Schema, by an argument's name or a dotted path into it. */
export type Conditions = Record<string, JsonSchema>;

/** An entry of app.policy.yaml, with the ids that its selector gave. */
export interface PolicyEntry {
  effect: 'allow' | 'ask' | 'deny';
  label: string;
  ids: string[];
  callers?: string[];
  when?: Conditions;
  unless?: Conditions;
  missing?: 'ignore';
  limit?: { calls: number; per: 'hour' | 'day' };
  /** The conditions and the limit in words. */
  terms?: string;
  approvers?: string[];
  reason?: string;
  /** It names its ids in full and gives a reason. */
  coversHighRisk?: true;
}

export interface Policy {
  groups: Record<string, string[]>;
  entries: PolicyEntry[];
}
