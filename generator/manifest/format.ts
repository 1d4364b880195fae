// The manifest format, as it stands once the published JSON Schema has accepted a file.
import type {
  AwsCredential,
  CertificateCredential,
  Credential,
  FailureRule,
  FixedValue,
  Location,
  OAuthCredential,
  Paging,
  ReplySettings,
  Risk,
  Serialisation,
  SessionCredential,
  Surface,
} from '../../runtime/core/declarations.js';
import type { Place, Problem } from '../problems.js';

/**
 * Finds the place of a key or value, by its path from the part of the manifest that came with it.
 */
export type Locate = (...path: (string | number)[]) => Place;

export function within(locate: Locate, ...start: (string | number)[]): Locate {
  return (...path) => locate(...start, ...path);
}

/** Records a mistake at a path that a `Locate` finds. */
export type Report = (path: (string | number)[], message: string) => void;

export function reportTo(problems: Problem[], locate?: Locate): Report {
  return (path, message) => problems.push({ place: locate?.(...path), message });
}

/**
 * A JSON Schema in which `$ref` is a bare name, `file` is a type and a property may say `required:
 * true`. A bare word is its type.
 */
export type SchemaEntry = string | Record<string, unknown>;

/** A bare scalar is short for `{value}`. */
export type FixedEntry = string | number | boolean | FixedValue;

/** Each entry is a reply field's name, which counts at any depth, or the end of a path to it. */
export interface WithholdingSettings {
  withhold?: string[];
  /** Credential fields that agents may see. */
  reveal?: string[];
}

/** What a hand-written capability and an imported operation's override both may say. */
export interface CapabilitySettings extends WithholdingSettings {
  title?: string;
  description?: string;
  /** Further words by which search finds it. */
  keywords?: string[];
  mutates?: boolean;
  risk?: Risk;
  destructive?: boolean;
  idempotent?: boolean;
  /** Why the flags are laxer than the HTTP method implies. */
  reason?: string;
  /** Why a destructive capability may be exposed. */
  approved?: string;
  /** `false` hides it. */
  exposed?: boolean;
  surfaces?: (Surface | 'handler')[];
  timeoutSeconds?: number;
  reply?: ReplySettings;
  /** False leaves the arguments' values to the API, for a document that is wrong about them. */
  validate?: boolean;
  /** False for a PUT that keeps the fields which it is not given. */
  replaces?: boolean;
  positional?: string[];
  /** The placeholders whose values span segments, and so keep their slashes. */
  multiSegment?: string[];
  /** A further CLI flag, by argument. */
  aliases?: Record<string, string>;
  /** `false` declines the paging that the document suggests. */
  paging?: Paging | false;
  /** Replaces the API's rule. `false` says that no 2xx reply is a failure. */
  failure?: FailureRule | false;
  /** Parameters that callers never see, by wire name. */
  fixed?: Record<string, FixedEntry>;
}

export interface OperationOverride extends CapabilitySettings {
  /** Chooses among the media types that the document offers for the body. */
  contentType?: string;
  /** Renames the capability. */
  id?: string;
  /** Renames arguments: the new name, by the wire name or the derived name. */
  arguments?: Record<string, string>;
}

/** Matches the operations that fit all of its keys. A value takes `*`, and a list means any. */
export interface Selector {
  tag?: string | string[];
  path?: string | string[];
  method?: string | string[];
  id?: string | string[];
}

/** Settings for every capability that fits `match`, imported or hand-written. */
export interface Rule extends Omit<OperationOverride, 'id'> {
  match: Selector & { mutates?: boolean };
}

/** Keys of a credential that the generator works out, and that nobody writes. */
type DerivedKey =
  'type' | 'variables' | 'tokenUrlChosen' | 'method' | 'path' | 'encoding' | 'values';
type Written<Declared> = Partial<Omit<Declared, DerivedKey>>;

/** A whole credential, or changes to the document's scheme of the same name. */
export interface AuthEntry
  extends Written<OAuthCredential>,
    Written<SessionCredential>,
    Written<AwsCredential>,
    Written<CertificateCredential> {
  type?: Credential['type'];
  /** A session's login, as `METHOD /path`, and its body. */
  endpoint?: string;
  form?: Record<string, FixedEntry>;
  json?: Record<string, unknown>;
}

export interface ApiManifest extends WithholdingSettings {
  baseUrl?: string;
  baseUrlVariable?: string;
  auth?: Record<string, AuthEntry>;
  headers?: Record<string, FixedEntry>;
  callerCredentialHeader?: string;
  callerCredentialFallback?: boolean;
  failure?: FailureRule;
  timeoutSeconds?: number;
  /** The encoding of requests, and of replies that name none. */
  charset?: string;
  /** Later rules win, and a capability's own entry wins over all. */
  rules?: Rule[];
  /** The document, relative to the manifest's folder. The keys below need it. */
  openapi?: string;
  /** Where `capsmith update` fetches the document: an address, or a path like `openapi`'s. */
  source?: string;
  /** The variable that holds the source, for an address with a secret in it. */
  sourceVariable?: string;
  fetchRefs?: boolean;
  overlays?: string[];
  /** A server in the document, mapped to the address to use for it. */
  servers?: Record<string, string>;
  serverVariables?: Record<string, string>;
  include?: Selector[];
  exclude?: Selector[];
  /** Fixed in every operation that has the parameter. */
  fixed?: Record<string, FixedEntry>;
  /** The first rule that fits an operation applies to it. */
  paging?: Paging[];
  /** By `METHOD /path`, or by id. */
  operations?: Record<string, OperationOverride>;
}

export interface GateManifest {
  urlVariable?: string;
  defaultUrl?: string;
  tokenVariable?: string;
  expect: Record<string, string | number | boolean>;
  cacheSeconds?: number;
  timeoutSeconds?: number;
}

export interface AppManifest {
  /** The format's version; absent means 1. */
  format?: 1;
  name: string;
  version: string;
  description?: string;
  /** What an agent is told when it connects. */
  instructions?: string;
  /** Actions beyond the standard ones. */
  actions?: string[];
  /** The main API, whose key is `main`. */
  api?: ApiManifest;
  /** Further APIs. `billing` reads BILLING_BASE_URL and BILLING_TOKEN. */
  apis?: Record<string, ApiManifest>;
  gate?: GateManifest;
  /** The optional features to keep. Absent means all. */
  features?: string[];
  /** Variables that handlers read and that must be masked. */
  secrets?: string[];
  /**
   * A module, relative to the manifest's folder, whose default export is a list of interceptors.
   */
  interceptors?: string;
  /** Shared schemas, used as `$ref: NAME`. */
  schemas?: Record<string, SchemaEntry>;
}

/** How an endpoint sends an argument. These keys stand beside those of its schema. */
export interface WireEntry extends Serialisation {
  in?: Location;
  wire?: string;
}

type ArgumentEntry = string | (WireEntry & Record<string, unknown>);

export interface CapabilityManifest extends CapabilitySettings {
  description: string;
  /** `METHOD /path`. Either this or `handler` is given. */
  endpoint?: string;
  /** `true`: the code is in `domains/<domain>/index.ts`. */
  handler?: true;
  api?: string;
  contentType?: string;
  input?: Record<string, ArgumentEntry>;
  /** The endpoint's whole body. */
  body?: SchemaEntry;
  output?: SchemaEntry;
}

export interface DomainManifest {
  domain: string;
  description?: string;
  schemas?: Record<string, SchemaEntry>;
  /** By id. */
  capabilities?: Record<string, CapabilityManifest>;
}

/** A manifest with the file that it came from. */
export interface Located<Manifest> {
  manifest: Manifest;
  /** Relative to the project. */
  file: string;
  locate: Locate;
}

/** Every API of the app with its key, and the path to it in `app.yaml`. */
export function listApis({
  api,
  apis = {},
}: AppManifest): { key: string; api: ApiManifest; path: string[] }[] {
  const further = Object.entries(apis).map(([key, api]) => ({ key, api, path: ['apis', key] }));
  return api ? [{ key: 'main', api, path: ['api'] }, ...further] : further;
}

/** Finds a key of one of the app's APIs. */
export const locateApi = ({ locate }: Located<AppManifest>, key: string): Locate =>
  within(locate, ...(key === 'main' ? ['api'] : ['apis', key]));
